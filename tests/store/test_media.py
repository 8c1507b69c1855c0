from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from avtts.store.media import Media, MediaWriter, StoredSound
from avtts.store.records import Alignment
from avtts.store.sound import SAMPLE_RATES, encode_sound
from avtts_frontend.records import Phrase, Word

ALIGNMENT = Alignment(
    (Phrase((Word("café", (0, 4), ("K", "AE0", "F", "EY1")),), "question", 0.25),),
    np.array([0, 0.1, 0.2, 0.31, 0.4, 0.55, 0.8]),
    np.array([-1, -2.5, -3, -4, -5, -6], np.float32),
)


def vowel(length, rate, pitch):
    times = np.arange(length) / rate
    harmonics = [np.sin(2 * np.pi * pitch * k * times) / k for k in range(1, 20)]
    return (0.1 * np.sum(harmonics, axis=0) * np.hanning(length)).astype(np.float32)


def store(folder, rate, compact):
    """Three utterances, one of which ends exactly where an Opus packet does."""
    sounds = [vowel(n, rate, f) for n, f in [(rate + 1, 110), (rate * 319 // 400, 170), (999, 200)]]
    with MediaWriter(folder, rate, compact) as writer:
        for number, samples in enumerate(sounds):
            marks, voiced = np.array([0, 100], np.int32), np.array([True, False])
            sound = StoredSound(encode_sound(samples, rate, compact), len(samples), marks, voiced)
            writer.add(f"také/{number // 2}", 1.5 * number, "Café?", ALIGNMENT, sound)
        writer.finish(pictures=False)
    return Media(folder), np.concatenate(sounds)


def test_what_was_stored_comes_back(tmp_path):
    media, samples = store(tmp_path, 16000, compact=False)
    assert media.recordings == ("také/0", "také/0", "také/1")
    assert media.offsets.tolist() == [0, 1.5, 3]
    assert media.pitch_marks.tolist() == [
        at + mark for at in media.starts[:-1] for mark in (0, 100)
    ]
    assert media.voiced.tolist() == [True, False] * 3
    text, alignment = media.utterance(2)
    assert (text, alignment.phrases) == ("Café?", ALIGNMENT.phrases)
    np.testing.assert_array_equal(alignment.bounds, ALIGNMENT.bounds)
    np.testing.assert_array_equal(alignment.scores, ALIGNMENT.scores, strict=True)
    np.testing.assert_allclose(
        media.sound(-7, len(samples) + 9), np.pad(samples, (7, 9)), atol=2e-5
    )
    assert not media.sound(-20, -10).any()
    assert len(media.sound(5, 5)) == 0


@pytest.mark.parametrize("rate", SAMPLE_RATES)
def test_compact_sound_lies_on_the_original(tmp_path, rate):
    media, samples = store(tmp_path, rate, compact=True)
    decoded = media.sound(0, len(samples))
    errors = {lag: np.mean((np.roll(decoded, lag) - samples) ** 2) for lag in range(-3, 4)}
    assert min(errors, key=errors.get) == 0
    assert errors[0] < np.mean(samples**2) / 50
    assert (tmp_path / "sound-0.bin").stat().st_size < 1.3 * 5000 * len(samples) / rate


def test_a_compact_read_depends_on_nothing_read_before(tmp_path):
    media, samples = store(tmp_path, 24000, compact=True)
    whole = media.sound(0, len(samples))
    starts = np.random.default_rng(0).integers(0, len(samples) - 2000, 60).tolist()
    first = [media.sound(start, start + 2000) for start in starts]
    with ThreadPoolExecutor(4) as threads:
        again = list(threads.map(lambda start: media.sound(start, start + 2000), starts[::-1]))
    np.testing.assert_array_equal(first, again[::-1])
    from_top = np.array([whole[start : start + 2000] for start in starts])
    errors, coding_error = (first - from_top) ** 2, np.mean((whole - samples) ** 2)
    assert errors.mean() < coding_error
    assert errors[:, 600:].mean() < coding_error / 3  # A unit is read with so many to spare.


def test_marks_outgrow_32_bits_in_a_voice_of_many_hours(tmp_path):
    sound = StoredSound([b""], 2**30, np.array([7], np.int32), np.array([True]))
    with MediaWriter(tmp_path, 48000, compact=False) as writer:
        for _ in range(3):
            writer.add("take", 0.0, "Café?", ALIGNMENT, sound)
        writer.finish(pictures=False)
    assert Media(tmp_path).pitch_marks.tolist() == [7, 2**30 + 7, 2**31 + 7]
