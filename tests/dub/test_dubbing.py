"""Dubbing, from files to files."""

import json
from itertools import pairwise

import av
import numpy as np
import pytest

from avtts import AvttsError, TextError, Voice
from avtts.dub.dubbing import dub_speech
from avtts.dub.hearing import Mismatch
from avtts.lab.evaluation.lips import score_lips
from avtts.lab.evaluation.tracks import track_file
from avtts.media.decode_sound import read_sound
from avtts.timing import TimedPhone
from avtts_frontend import read
from tests.dub.sounds import RATE, heard, wav
from tests.small_builds import TINY_VOICE


@pytest.fixture(scope="module")
def tiny():
    return Voice.load(TINY_VOICE)


@pytest.fixture
def said(tiny, tmp_path):
    """A file of synthetic speech, its text, and the true times of its words."""
    text = tiny.media.utterance(0)[0]
    speech = tiny.say(text)
    return wav(tmp_path / "said.wav", [speech.audio], speech.sample_rate), text, speech.words


def test_the_command_keeps_the_sound_and_times_the_words(cli, said, tmp_path):
    audio, text, words = said
    out, marks, subtitles = (tmp_path / f"out.{kind}" for kind in ("mp4", "json", "srt"))
    files = "-o", out, "--marks", marks, "--subtitles", subtitles
    assert cli("dub", audio, text, *files, "--voice", TINY_VOICE, "--lossless").returncode == 0
    assert set(tmp_path.iterdir()) == {audio, out, marks, subtitles}
    np.testing.assert_array_equal(read_sound(out, 24000), given := read_sound(audio, 24000))
    with av.open(str(out)) as file:
        assert sum(1 for _ in file.decode(video=0)) == np.ceil(len(given) * 25 / 24000)

    timed = json.loads(marks.read_text())
    assert timed["duration"] == pytest.approx(len(given) / 24000, abs=1e-3)
    assert [tuple(word["span"]) for word in timed["words"]] == [word.span for word in words]
    errors = [word["start"] - true.start for word, true in zip(timed["words"], words, strict=True)]
    assert np.median(np.abs(errors)) < 0.02
    assert text.split()[0] in subtitles.read_text()


@pytest.mark.parametrize(("rate", "written"), [(16000, 16000), (20000, 22050), (192000, 96000)])
def test_an_mp4_holds_the_sound_as_aac_at_its_time_and_level(tiny, said, tmp_path, rate, written):
    audio = wav(tmp_path / "given.wav", [read_sound(said[0], rate)], rate)
    dub_speech(audio, said[1], out := tmp_path / "out.mp4", voice=tiny)
    with av.open(str(out)) as file:
        track = file.streams.audio[0]
        assert (track.codec_context.name, track.codec_context.rate) == ("aac", written)
    given = read_sound(audio, 8000)
    assert np.std(read_sound(out, 8000)[: len(given)] - given) < 0.05 * np.std(given)


def test_a_webm_can_be_made_of_a_video(tiny, said, tmp_path):
    audio, text, _ = said
    tiny.say(text).save(video := tmp_path / "said.mp4")
    dub_speech(video, text, tmp_path / "out.WEBM", voice=tiny)
    given = read_sound(audio, 8000)[50:12000]
    assert np.correlate(read_sound(tmp_path / "out.WEBM", 8000)[:12050], given).argmax() == 50


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"text": "Seven yellow kitchens were washed on Tuesday."}, "does not match the sound"),
        ({"text": "Far too many words. " * 40}, "does not match the sound"),
        ({"text": "..."}, "no words"),
        ({"path": "out.wav"}, "A dub is a video"),
        ({"path": "out.webm", "lossless": True}, "cannot hold lossless"),
        ({"marks": "out.txt"}, r"\.json"),
        ({"audio": "missing.wav"}, "There is no file"),
        ({"audio": "broken.mp4"}, "cannot be read"),
        ({"audio": "silent.wav"}, "it is silent"),
        ({"audio": "broken.mp4", "path": "broken.mp4"}, "would replace"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tiny, said, monkeypatch, change, message):
    audio, text, _ = said
    monkeypatch.chdir(folder := audio.parent)
    (folder / "broken.mp4").write_text("no sound")
    wav(folder / "silent.wav", [np.zeros(RATE, np.float32)])
    before = set(folder.iterdir())
    arguments = {"audio": audio, "text": text, "path": "out.mp4", "marks": "out.json"} | change
    with pytest.raises((AvttsError, TextError), match=message):
        dub_speech(**arguments, voice=tiny)
    assert set(folder.iterdir()) == before


def test_labels_times_and_notes_of_a_transcript_are_passed_over(tiny, said, tmp_path):
    audio, text, _ = said
    transcript, subtitles = f"[00:01] ANN: [music] {text}", tmp_path / "out.srt"
    dub_speech(audio, transcript, tmp_path / "out.mp4", voice=tiny, subtitles=subtitles)
    assert subtitles.read_text("utf-8").splitlines()[2].startswith(text[:10])


def test_a_voice_without_a_face_is_refused(toy, said, tmp_path):
    with pytest.raises(AvttsError, match="no face"):
        dub_speech(*said[:2], tmp_path / "out.mp4", voice=toy)


def test_two_wrong_words_are_an_error_unless_forced(tiny, arctic, tmp_path):
    for recording in arctic[1:5]:
        words = recording.text.split()
        wrong = " ".join([*words[:3], "yellow", "kitchen", *words[5:]])
        with pytest.raises(Mismatch, match="--force"):
            heard(recording.sound, wrong)
    dub_speech(recording.sound, wrong, tmp_path / "out.mp4", voice=tiny, force=True)
    assert (tmp_path / "out.mp4").stat().st_size > 0


def test_other_people_pass_with_their_true_words(shared):
    texts = {"brbk7n": "Bin red by K seven now.", "lbbc2a": "Lay blue by C two again."}
    for name, text in texts.items():
        (part,) = heard(shared / f"data/grid/other-speakers/{name}.mpg", text)
        assert sum(len(phrase.words) for phrase in part.alignment.phrases) == 6


def test_a_long_sound_is_dubbed_in_parts_that_leave_no_gap(tiny, arctic, tmp_path):
    recordings = [*arctic[10:14], *arctic[10:13]]  # The same words come twice.
    pieces = [read_sound(recording.sound, RATE) for recording in recordings]
    pieces[2] = np.pad(pieces[2], (0, 12 * RATE))
    audio, texts = wav(tmp_path / "long.wav", pieces), [recording.text for recording in recordings]
    dub_speech(audio, "\n\n".join(texts), tmp_path / "o.mp4", voice=tiny, marks=tmp_path / "o.json")

    marks = json.loads((tmp_path / "o.json").read_text())
    starts = np.cumsum([0, *map(len, pieces)]) / RATE
    places = np.cumsum([len(text) + 2 for text in texts])
    assert marks["duration"] == pytest.approx(starts[-1], abs=1e-3)
    assert len(marks["words"]) == sum(len(s.words) for text in texts for s in read(text))
    for word in marks["words"]:
        number = places.searchsorted(word["span"][0], "right")
        assert starts[number] <= word["start"] < word["end"] <= starts[number + 1]
    for before, after in pairwise(marks["phones"]):
        assert before["end"] == pytest.approx(after["start"], abs=2e-4)

    with pytest.raises(Mismatch, match="does not match"):
        heard(audio, " ".join(texts[:4] + texts[5:]))


def test_arctic_on_the_default_voice_meets_the_lip_targets(arctic, tmp_path):
    voice, tracks = Voice.load(), []
    video, marks = tmp_path / "out.mp4", tmp_path / "out.json"
    for recording in arctic[4:7]:
        audio = wav(tmp_path / "in.wav", [np.pad(read_sound(recording.sound, RATE), RATE // 4)])
        dub_speech(audio, recording.text, video, voice=voice, marks=marks)
        phones = [TimedPhone(**phone) for phone in json.loads(marks.read_text())["phones"]]
        tracks.append(track_file(video, phones))
    lips = score_lips(tracks)
    assert np.isfinite(lips).all()
    assert lips.missed == []
