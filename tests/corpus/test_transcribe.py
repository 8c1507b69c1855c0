"""`--transcribe`, with a stand-in for Whisper, whose model the tests do not fetch."""

import json
import os

import numpy as np
import pytest

from avtts import AvttsError, build_voice, dub_speech
from avtts.analysis import transcription
from avtts.building.check import check_corpus
from avtts.media.decode_sound import read_sound
from avtts.store.voice import open_voice
from tests.corpus.making import RATE, write
from tests.small_builds import TINY_VOICE

WRONG = "Purple monkeys wash eleven dishes every Thursday morning."


@pytest.fixture
def hears(monkeypatch):
    """What the recogniser will say to each chunk in turn."""
    answers = []
    monkeypatch.setattr(transcription, "load_whisper", lambda extra: None)
    monkeypatch.setattr(transcription, "transcribe", lambda *_: answers.pop(0) if answers else "")
    return answers


def talk(path, recordings):
    pause = np.zeros(RATE // 2, np.float32)
    return write(
        path, np.hstack([x for r in recordings for x in (read_sound(r.sound, RATE), pause)])
    )


def stored_texts(voice):
    media = open_voice(voice).media
    return [media.utterance(number)[0] for number in range(len(media))]


def test_only_what_the_aligner_confirms_is_kept_until_the_user_corrects_it(arctic, hears, tmp_path):
    path, said = talk(tmp_path / "talk.wav", arctic[3:7]), [r.text for r in arctic[3:7]]
    with pytest.raises(AvttsError, match="--transcribe"):
        build_voice(path, tmp_path / "voice", jobs=1)
    assert not check_corpus(path, transcribe=True).problems

    hears.append(f" [Music] {said[0]} {said[1]} {WRONG} {said[3]}")
    built = build_voice(path, tmp_path / "voice", jobs=1, transcribe=True)
    assert stored_texts(built) == [said[0], said[1], said[3]]
    (saved,) = built.transcripts
    assert saved == tmp_path / "talk.txt"
    assert saved.read_text().splitlines() == [said[0], said[1], WRONG, said[3]]

    saved.write_text("\n".join(said))
    built = build_voice(path, tmp_path / "voice", jobs=1, transcribe=True)
    assert (" ".join(stored_texts(built)).split(), built.transcripts) == (
        " ".join(said).split(),
        (),
    )


def test_a_read_only_corpus_has_its_texts_beside_the_voice(arctic, hears, tmp_path, monkeypatch):
    talk(tmp_path / "corpus" / "a.wav", arctic[3:5])
    write(tmp_path / "corpus" / "b.wav", np.zeros(RATE, np.float32))
    access = os.access
    monkeypatch.setattr(os, "access", lambda p, m: p != tmp_path / "corpus" and access(p, m))
    hears.append(f"{arctic[3].text} {arctic[4].text}")
    built = build_voice(tmp_path / "corpus", tmp_path / "voice", jobs=1, transcribe=True)
    assert built.transcripts == (tmp_path / "voice.transcripts" / "a.txt",)
    assert [(part.name, part.reason) for part in built.left_out] == [
        ("b", "no words were heard in it")
    ]


def test_a_dub_saves_its_text_and_replaces_none(arctic, hears, tmp_path):
    path, out = talk(tmp_path / "talk.wav", arctic[4:5]), tmp_path / "out.mp4"
    options = {"voice": TINY_VOICE, "approximate": True, "transcribe": True}
    (tmp_path / "out.txt").write_text("Mine.")
    hears += [arctic[4].text, WRONG]
    dubbed = dub_speech(path, None, out, marks=tmp_path / "out.json", **options)
    assert (dubbed.transcript.name, dubbed.left_out) == ("out-2.txt", ())
    assert dubbed.transcript.read_text() == f"{arctic[4].text}\n"
    assert len(json.loads((tmp_path / "out.json").read_text())["words"]) == 5
    with pytest.raises(AvttsError, match=r"out-3\.txt"):
        dub_speech(path, None, tmp_path / "out.webm", **options)
    assert not (tmp_path / "out.webm").exists()
    assert (tmp_path / "out.txt").read_text() == "Mine."


def test_a_dub_rests_where_the_recogniser_was_wrong(arctic, hears, tmp_path):
    path, said = talk(tmp_path / "talk.wav", arctic[5:15]), [r.text for r in arctic[5:15]]
    hears.append(" ".join([*said[:-1], WRONG]))
    options = {"voice": TINY_VOICE, "approximate": True, "marks": tmp_path / "out.json"}
    (lost,) = dub_speech(path, None, tmp_path / "out.mp4", transcribe=True, **options).left_out
    marks = json.loads((tmp_path / "out.json").read_text())
    assert marks["words"][-1]["end"] < lost.start + 0.1
    assert marks["duration"] == pytest.approx(len(read_sound(path, RATE)) / RATE, abs=0.01)
