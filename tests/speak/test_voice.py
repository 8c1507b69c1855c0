import json
import wave
from itertools import pairwise

import av
import numpy as np
import pytest

from avtts import AvttsError, TextError
from avtts.selection.weights import MAX_WEIGHT, Weights
from tests.toy_voice import RATE, sentences, varied_takes

TEXT = "See my lamb, may me pay. Law saw pie?\n\nLow mass."


def test_stream_gives_what_say_gives(toy):
    parts = list(toy.stream(TEXT))
    assert len(parts) == 3
    assert np.array_equal(np.concatenate([part.audio for part in parts]), toy.say(TEXT).audio)


def test_passages_made_together_are_those_made_one_by_one(toy):
    text = "See me. Pay my lamb? Lie low, my law. " * 12
    parts = [part.audio for part in toy.stream(text)]
    assert len(parts) == 36
    np.testing.assert_array_equal(np.concatenate(parts), toy.say(text).audio)


def test_editing_one_sentence_changes_no_other(toy):
    before, after = (list(toy.stream(text)) for text in (TEXT, TEXT.replace("saw", "seem moo")))
    same = [np.array_equal(a.audio, b.audio) for a, b in zip(before, after, strict=True)]
    assert same == [True, False, True]


def test_excluded_recordings_are_not_used(toy):
    text, names = varied_takes()[7][0], {f"take{number}" for number in range(5, 30)}
    assert not names & {unit.recording for unit in toy.say(text, exclude=names).units}


def test_the_files_agree_with_each_other(toy, tmp_path):
    text = f'<speak>{" ".join(sentences(30, seed=2))} See <mark name="here"/> me.</speak>'
    paths = {"marks": tmp_path / "m.json", "subtitles": tmp_path / "s.vtt"}
    toy.write(text, tmp_path / "a.WAV", **paths)
    marks = json.loads(paths["marks"].read_text())
    with wave.open(str(tmp_path / "a.WAV")) as sound:
        assert sound.getnframes() / sound.getframerate() == pytest.approx(marks["duration"])
    assert all(text[slice(*w["span"])].lower() == w["word"] for w in marks["words"])
    assert marks["marks"] == [{"name": "here", "time": marks["words"][-1]["start"]}]
    assert all(a["end"] == pytest.approx(b["start"]) for a, b in pairwise(marks["phones"]))
    assert all(a["end"] <= b["start"] + 1e-4 for a, b in pairwise(marks["units"]))
    assert marks["phones"][-1] | {"start": 0} == {
        "phone": "SIL",
        "viseme": "sil",
        "start": 0,
        "end": marks["duration"],
    }
    assert paths["subtitles"].read_text().rstrip().endswith("See me.")


def test_flac_is_lossless_and_tagged(toy, tmp_path):
    speech = toy.say(TEXT)
    speech.save(tmp_path / "a.flac")
    with av.open(tmp_path / "a.flac") as file:
        assert "Synthetic" in str(file.metadata)
        samples = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
    assert speech.sample_rate == RATE
    np.testing.assert_allclose(samples / 32768, speech.audio, atol=2e-5)


def test_the_explain_page_lists_each_unit(toy, tmp_path):
    speech = toy.say("Law saw pie.")
    speech.save(tmp_path / "a.wav", explain=tmp_path / "e.html")
    page = (tmp_path / "e.html").read_text()
    assert page.count("<td>take") == len(speech.units)
    assert "data:image/png" in page


def test_a_phone_that_the_voice_lacks_is_named_with_its_place(toy):
    with pytest.raises(TextError, match=r'"shy" \(line 2, column 5\).* SH\b.*--approximate'):
        toy.say("See me.\nMay shy lamb.")
    assert [phone.phone for phone in toy.say("Shy.", approximate=True).phones[1:-1]] == ["S", "AY1"]


@pytest.mark.parametrize(
    ("text", "name", "options", "message"),
    [
        (" \n", "a.wav", {}, "nothing to say"),
        ("See me. " * 50 + "Shy.", "a.wav", {}, "shy"),
        ("See me.", "a.mp4", {}, "no face"),
        ("See me.", "a.avi", {}, r"\.mp4, \.webm"),
        ("See me.", "gone/a.wav", {}, "Cannot write"),
        ("See me.", "a.wav", {"marks": "gone/m.json"}, "Cannot write"),
        ("See me.", "a.wav", {"subtitles": "s.txt"}, r"\.srt or \.vtt"),
        ("See me.", "a.wav", {"rate": 2.5}, "0.25 to 2"),
        ("See me.", "a.wav", {"preset": "best"}, "best-video"),
        ("See me.", "a.wav", {"exclude": "take99"}, "take99"),
        ("See me.", "a.wav", {"exclude": [f"take{n}" for n in range(41)]}, "Nothing is left"),
    ],
)
def test_bad_input_leaves_things_as_they_were(
    toy, tmp_path, monkeypatch, text, name, options, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.wav").write_text("earlier")
    with pytest.raises((AvttsError, TextError), match=message):
        toy.write(text, name, **options)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.wav", "earlier")]


@pytest.mark.parametrize("weight", [0, MAX_WEIGHT])
def test_the_most_extreme_weights_still_speak(toy, weight):
    speech = toy.say(TEXT, weights=Weights(*[weight] * len(Weights._fields)))
    assert np.isfinite(speech.audio).all()
    assert speech.duration < 2 * toy.say(TEXT).duration


@pytest.mark.parametrize(("name", "most"), [("clarify", 1), ("retime", 1), ("join", MAX_WEIGHT)])
def test_a_weight_beyond_its_range_is_refused(toy, tmp_path, name, most):
    (path := tmp_path / "weights.json").write_text(f'{{"{name}": {most}}}')
    assert toy.say(TEXT, weights=path).duration > 1
    path.write_text(f'{{"{name}": {most + 0.5}}}')
    with pytest.raises(AvttsError, match=rf"{name} is .* from 0 to {most}\."):
        toy.say(TEXT, weights=path)


def test_a_long_sentence_comes_a_breath_at_a_time_with_all_its_words_and_marks(toy):
    clauses = [text[:-1].lower() for text in sentences(6, seed=8, words=7)]
    marked = (f'<mark name="{n}"/>{clause}' for n, clause in enumerate(clauses))
    text = f'<speak>{", ".join(marked)}<mark name="end"/>.</speak>'
    assert [len(part.words) for part in toy.stream(text)] == [14, 14, 14]
    speech = toy.say(text)
    assert [word.word for word in speech.words] == " ".join(clauses).split()
    times = [*(word.start for word in speech.words[::7]), speech.words[-1].end]
    assert [mark.time for mark in speech.marks] == pytest.approx(times)
    assert 0.38 < speech.words[14].start - speech.words[13].end < 0.5
