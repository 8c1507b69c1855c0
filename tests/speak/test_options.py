import json

import numpy as np
import pytest
import typer

from avtts import AvttsError, TextError
from avtts.cli import batch, say
from avtts.speak.options import OPTIONS
from avtts.web.serve.speech import SpeechRequest


def test_every_interface_takes_every_option_with_the_same_default():
    for module in (say, batch):
        defaults = {each.name: each.default for each in typer.main.get_command(module.app).params}
        assert {name: defaults[name] for name in OPTIONS} == {
            name: option.default for name, option in OPTIONS.items()
        }
    sent = SpeechRequest(text="Hello.").model_dump()
    assert all(sent[name] == option.default for name, option in OPTIONS.items())


def test_dicts_speak_as_the_files_of_the_same_content_do(toy, tmp_path):
    weights, lexicon = {"join_pitch": 30, "retime": 0}, {"zork": "L AA1 M"}
    (tmp_path / "w.json").write_text(json.dumps(weights))
    (tmp_path / "l.txt").write_text("zork L AA1 M")
    text = "See my zork lie low."
    given = toy.say(text, weights=weights, lexicon=lexicon)
    read = toy.say(text, weights=tmp_path / "w.json", lexicon=tmp_path / "l.txt")
    np.testing.assert_array_equal(given.audio, read.audio)
    assert given.units != toy.say(text, lexicon=lexicon).units
    asked = SpeechRequest(text=text, weights=weights, lexicon=lexicon)
    np.testing.assert_array_equal(
        toy.say(text, **asked.model_dump(include=set(OPTIONS))).audio, read.audio
    )


def test_bad_dicts_are_named(toy):
    with pytest.raises(AvttsError, match="no weight 'joint'"):
        toy.say("See.", weights={"joint": 1})
    with pytest.raises(TextError, match="In the lexicon"):
        toy.say("See.", lexicon={"see": "5 5"})


@pytest.mark.parametrize("name", ["weights", "lexicon"])
def test_a_request_cannot_name_a_file(name):
    with pytest.raises(ValueError, match=name):
        SpeechRequest(text="Hello.", **{name: "notes.txt"})
