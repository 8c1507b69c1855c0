"""Dubbing, from files to files."""

import json
from itertools import pairwise

import av
import numpy as np
import pytest

from avtts import AvttsError, TextError, Voice, aligner
from avtts.corpus.find import find_corpus
from avtts.dub.dubbing import dub_speech
from avtts.dub.hearing import Mismatch, hearing
from avtts.lab.evaluation.lips import score_lips
from avtts.lab.evaluation.tracks import track_file
from avtts.media.decode_sound import read_sound, resample
from avtts.media.pcm import write_wav
from avtts.timing import TimedPhone
from avtts_frontend import read
from avtts_frontend.features import word_ranges
from tests.small_builds import TINY_VOICE

RATE = 16000


@pytest.fixture(scope="module")
def tiny():
    return Voice.load(TINY_VOICE)


@pytest.fixture(scope="module")
def arctic(shared):
    return find_corpus(shared / "data/arctic-slt/clips").recordings


def wav(path, pieces, rate=RATE):
    with path.open("wb") as file:
        write_wav(file, pieces, rate)
    return path


@pytest.fixture
def said(tiny, tmp_path):
    """A file of synthetic speech, its text, and the true times of its words."""
    text = tiny.media.utterance(0)[0]
    speech = tiny.say(text)
    return wav(tmp_path / "said.wav", [speech.audio], speech.sample_rate), text, speech.words


def heard(path, text):
    phrases = [phrase for sentence in read(text) for phrase in sentence.phrases]
    return list(hearing(path, text, phrases)[0])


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
        assert (track.codec_context.name, track.rate) == ("aac", written)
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


def word_times(parts):
    return np.concatenate(
        [p.start + p.alignment.bounds[word_ranges(p.alignment.phrases)] for p in parts]
    )


def test_words_get_the_same_times_whether_they_are_followed_or_listened_for(
    arctic, tmp_path, monkeypatch
):
    """The stops are not where the reader pauses, and a noise spoils the later part."""
    recordings, listened = arctic[40:54], []
    pieces = [np.pad(read_sound(recording.sound, RATE), RATE // 4) for recording in recordings]
    for piece in pieces[4:]:
        piece += np.random.default_rng(0).normal(0, piece.std() / 8, len(piece))
    words = " ".join(recording.text for recording in recordings).replace(".", "").split()
    text = " ".join(word + "." * (number % 7 == 6) for number, word in enumerate(words))
    audio, divide = wav(tmp_path / "long.wav", pieces), aligner.divide_text
    monkeypatch.setattr(aligner, "divide_text", lambda *a: listened.append(a[-1]) or divide(*a))
    followed = word_times(heard(audio, text))
    monkeypatch.setattr(aligner, "sounding_stretches", lambda _: [])
    errors = abs(followed - word_times(heard(audio, text)))
    assert listened[0] > 10 and listened[1] == 0
    assert errors.mean() < 0.015 and errors.max() < 0.3


@pytest.mark.parametrize("noise", [0, 3e-4])
@pytest.mark.parametrize("seconds", [0.01, 0.2])
@pytest.mark.parametrize("order", ["c.s", "s.c", "s.c.s", "c.c.s.c"])
def test_a_click_or_a_cough_in_a_long_silence_gets_no_word(arctic, tmp_path, order, seconds, noise):
    random, speech = np.random.default_rng(0), read_sound(arctic[40].sound, RATE)
    click = np.geomspace(0.3, 0.01, length := round(seconds * RATE)) * random.normal(size=length)
    pieces = [{"c": click, ".": np.zeros(35 * RATE), "s": speech}[kind] for kind in order]
    pieces = [(piece + random.normal(0, noise, len(piece))).astype(np.float32) for piece in pieces]
    starts = np.cumsum([0, *map(len, pieces)]) / RATE
    text = " ".join([arctic[40].text] * order.count("s"))
    times = word_times(heard(wav(tmp_path / "long.wav", pieces), text))
    assert len(times) == sum(len(sentence.words) for sentence in read(text))
    assert {order[place - 1] for place in starts.searchsorted(times.mean(axis=1))} == {"s"}


@pytest.mark.parametrize("seconds", [12, 35])
def test_one_word_is_found_in_a_long_silence(tmp_path, seconds):
    speech = Voice.load().say("Yes.")
    samples = resample(speech.audio, speech.sample_rate, RATE)
    audio = wav(tmp_path / "yes.wav", [np.pad(samples, (0, seconds * RATE))])
    ((start, end),) = word_times(heard(audio, "Yes."))
    assert (start, end) == pytest.approx((speech.words[0].start, speech.words[0].end), abs=0.1)


def test_the_next_word_does_not_stand_in_for_one_that_the_text_lacks(arctic):
    samples, words = read_sound(arctic[40].sound, RATE), arctic[40].text.rstrip(".").split()

    def opening(words):
        phrases = [phrase for sentence in read(" ".join(words)) for phrase in sentence.phrases]
        return [word for p in aligner.align_opening(samples, phrases).phrases for word in p.words]

    more = ["Rice", "is", "often", "served."]
    assert len(opening(words + more)) == len(words)
    with pytest.raises(aligner.WrongWords):
        opening(words[:-1] + more)


@pytest.mark.parametrize("seconds", [0, 0.3, 2, 45])
def test_stretches_hold_all_the_speech_and_no_long_silence(arctic, tmp_path, seconds):
    pieces = [np.pad(read_sound(r.sound, RATE), round(seconds * RATE / 2)) for r in arctic[:12]]
    whole = np.concatenate(pieces)
    kept = np.zeros(len(whole), int)
    for start, samples, *_ in aligner.sounding_stretches(wav(tmp_path / "long.wav", pieces)):
        kept[round(start * RATE) :][: len(samples)] += 1
        assert len(samples) <= aligner.LONGEST_PASS * RATE
    assert kept.max() == 1 and kept[abs(whole) > 0.03].all()
    assert kept.sum() < 80 * RATE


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
