from itertools import pairwise

import numpy as np
import pytest

from avtts.corpus import takes
from avtts.corpus.find import find_corpus
from avtts.corpus.records import Recording, Segment
from avtts.corpus.takes import align_recording, split_recording
from avtts.media.decode_sound import read_sound
from avtts.media.probe import probe
from avtts.store.records import LeftOut
from tests.corpus.making import RATE, in_noise, syllable, word_starts, write

LIVE = {"format": "webm", "options": {"live": "1"}}


def heard(path, text):
    return list(align_recording(Recording("take", path, None, text), None))


def sound(recording):
    return read_sound(recording.sound, RATE)


@pytest.mark.parametrize(
    ("name", "codec", "rate", "options"),
    [
        ("a.MOV", "aac", 48000, {"video": "h264", "format": "mov", "delay": 0.2}),
        ("a.mkv", "flac", 44100, {"video": "h264", "gains": (0, 1)}),
        ("webm.mp4", "libopus", 48000, {"video": "libvpx", **LIVE}),
        ("a.avi", "pcm_s16le", 22050, {"video": "mpeg4"}),
        ("a.mpeg", "mp2", 44100, {"video": "mpeg1video"}),
        ("a.wav", "pcm_s16le", 8000, {}),
        ("a.wav", "pcm_s24le", 96000, {"gains": (0.01,)}),
        ("a.wav", "pcm_f32le", 32000, {"gains": (4,)}),
    ],
)
def test_every_kind_of_file_aligns_as_the_clean_clip(tmp_path, clip, name, codec, rate, options):
    text, samples, clean = clip
    path = write(tmp_path / name, samples, codec, rate, **options)
    (stretch,) = heard(path, text)
    late = options["delay"] - probe(path).sound_start if "delay" in options else 0
    assert word_starts(stretch)[1:] - late == pytest.approx(word_starts(clean)[1:], abs=0.035)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (np.zeros_like, "silent"),
        (lambda x: np.random.default_rng(0).normal(0, 0.01, len(x)), "silent"),
        (lambda x: x[:100], "silent"),
        (lambda x: 0.3 * np.clip(6 * x / x.max(), -1, 1), "clipped"),
    ],
)
def test_spoilt_sound_is_left_out(tmp_path, clip, change, reason):
    (part,) = heard(write(tmp_path / "a.m4a", change(clip[1]), "aac", 44100), clip[0])
    assert reason in part.reason


def test_another_sentence_is_left_out(grid, arctic):
    for recording, other in [(grid[0], grid[850]), (arctic[3], arctic[9]), (arctic[1], grid[0])]:
        (part,) = heard(recording.sound, other.text)
        assert "its text" in part.reason


def test_a_word_that_was_not_said_is_not_hidden_in_a_pause(tmp_path, grid):
    lines = grid[5], grid[102], grid[199]
    path = write(tmp_path / "a.wav", np.concatenate([sound(line) for line in lines]))
    parts = heard(path, f"{lines[0].text} Tom: {lines[1].text} {lines[2].text}")
    kept = [part.text for part in parts if isinstance(part, Segment)]
    assert lines[2].text in " ".join(kept)
    assert "Tom" not in " ".join(kept)


def test_loud_noise_is_blamed_and_ordinary_noise_is_borne(tmp_path, clip):
    text, samples, _ = clip
    (part,) = heard(write(tmp_path / "a.wav", in_noise(samples, 3)), text)
    assert part.reason == takes.NOISY
    (part,) = heard(write(tmp_path / "b.wav", in_noise(samples, 17)), text)
    assert part.text == text


def test_clips_that_share_a_short_script_each_give_their_line(tmp_path, grid):
    lines = grid[5], grid[199], grid[296]
    for number, line in enumerate(lines):
        write(tmp_path / f"{number}.wav", sound(line))
    (tmp_path / "script.txt").write_text(
        "".join(f"{n}. {r.text}\n" for n, r in enumerate(lines, 1))
    )
    parts = [part for r in find_corpus(tmp_path).recordings for part in align_recording(r, None)]
    assert [part.text for part in parts] == [line.text for line in lines]


def test_a_text_that_cannot_be_read_is_named(tmp_path):
    (part,) = heard(write(tmp_path / "a.wav", syllable()), "你好")
    assert "its text cannot be read" in part.reason


def test_chatter_before_a_clip_is_cut_off(tmp_path, clip, arctic):
    text, samples, clean = clip
    chatter = sound(arctic[4])
    told, stretch = heard(write(tmp_path / "a.wav", np.concatenate([chatter, samples])), text)
    assert told.reason.startswith("0:00 to 0:0")
    starts = word_starts(stretch) - len(chatter) / RATE
    assert starts[1:] == pytest.approx(word_starts(clean)[1:], abs=0.035)


def test_a_long_take_gives_the_lines_that_were_read(tmp_path, grid, arctic, monkeypatch):
    script = grid[:50]  # Neighbours here differ in two words only.
    said = [*script[:4], script[3], arctic[7], *script[4:7], grid[600], *script[9:18]]
    sounds = [sound(recording) for recording in said]
    starts = np.cumsum([0, *map(len, sounds)]) / RATE
    path = write(tmp_path / "take.flac", np.concatenate(sounds), "flac")
    text = "Script 你好\n\n" + "\r\n".join(recording.text for recording in script)

    monkeypatch.setattr(takes, "SHORTEST_PIECE", 25.0)
    pieces = split_recording(Recording("take", path, None, text))
    assert [(p.start, p.end) for p in pieces] == [(0, pieces[1].start), (pieces[0].end, None)]
    parts = [part for piece in pieces for part in align_recording(piece, None)]
    stretches = [part for part in parts if isinstance(part, Segment)]
    assert len(stretches) >= 15
    assert all(a.end <= b.start for a, b in pairwise(stretches))
    for stretch in stretches:
        assert stretch.text == said[starts.searchsorted(word_starts(stretch)[2]) - 1].text
        words = [word for phrase in stretch.alignment.phrases for word in phrase.words]
        assert all(stretch.text[slice(*word.span)].lower() == word.text for word in words)
    assert sum("not in its text" in p.reason for p in parts if isinstance(p, LeftOut)) >= 2


def test_a_reader_may_jump_far_through_a_long_script(tmp_path, arctic):
    said = [*arctic[90:94], *arctic[10:17], *arctic[150:153]]
    path = write(tmp_path / "take.wav", np.concatenate([sound(recording) for recording in said]))
    parts = heard(path, "\n".join(recording.text for recording in arctic[:160]))
    kept = " ".join(part.text for part in parts if isinstance(part, Segment))
    assert kept == " ".join(recording.text for recording in said)


def test_a_take_of_another_script_is_left_out(grid, arctic):
    (part,) = heard(grid[0].sound, " ".join(recording.text for recording in arctic[:40]))
    assert "none of its text was heard" in part.reason
