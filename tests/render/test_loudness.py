import numpy as np
import pyloudnorm
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import resample_poly

from avtts import Voice
from avtts.media.decode_sound import read_sound
from avtts.render.loudness import at_level

TEXT = "Sixty-six sisters sat by the sea. Is it raining? Put the big blue map on my bed, please."


def measured(samples, sample_rate):
    """LUFS by another library, and the true peak in decibels."""
    lufs = pyloudnorm.Meter(sample_rate).integrated_loudness(samples.astype(float))
    return lufs, 20 * np.log10(np.abs(resample_poly(samples, 4, 1)).max())


@pytest.mark.parametrize(("options", "wanted"), [({}, -16), ({"loudness": "-23"}, -23)])
def test_speech_has_the_loudness_asked_for_under_the_ceiling(toy, tmp_path, options, wanted):
    for voice, text in ((Voice.load(), TEXT), (toy, "See my lamb lie low. Pay me, may my law?")):
        speech = voice.say(text, **options)
        speech.save(path := tmp_path / ("a.mp4" if speech.fps else "a.flac"))
        for samples in (speech.audio, read_sound(path, speech.sample_rate)):
            lufs, peak = measured(samples, speech.sample_rate)
            assert lufs == pytest.approx(wanted, abs=0.7)
            assert peak < -1


@pytest.mark.parametrize("ending", ["ogg", "mp3", "m4a"])
def test_lossy_files_keep_true_peaks_under_the_limit(tmp_path, ending):
    text = (  # Opus at 64 kbit/s overshoots on this.
        "Today we look at how rivers shape the land. Water always moves downhill, and as it moves, "
        "it picks up mud, pebbles and bits of broken rock. Have you ever seen a brown river after "
        "a storm? That brown colour is the mountain, on its way to the sea. Over many thousands of "
        "years, a small stream can carve a valley five hundred metres deep."
    )
    speech = Voice.load().say(text, loudness=-14)
    speech.save(path := tmp_path / f"a.{ending}")
    assert measured(read_sound(path, 48_000), 48_000)[1] < -1


def test_one_sentence_does_not_change_the_level_of_another(toy):
    loud = '<prosody volume="x-loud">Pay me.</prosody>'
    ours, theirs = (toy.say(f"<speak>{first} See my lamb.</speak>") for first in ("Low.", loud))
    np.testing.assert_array_equal(ours.passages[1].sound[:], theirs.passages[1].sound[:])


def test_keep_and_the_papers_method_leave_the_recorded_level(toy):
    for options in ({"loudness": "keep"}, {"method": "paper"}):
        speech = toy.say("See my lamb lie low.", **options)
        assert (
            0.5 < abs(speech.audio).max() / abs(toy.media.sound(0, toy.media.starts[9])).max() < 1.3
        )


@given(st.integers(0, 99), st.integers(1, 20000), st.floats(-3, 1), st.floats(-20, 20))
def test_no_sound_passes_the_ceiling(seed, count, log_level, decibels):
    chance = np.random.default_rng(seed)
    noise = resample_poly(chance.standard_t(3, count), 10, 8) * 10**log_level
    times = np.array([0, len(noise) / 2, len(noise)])
    samples = at_level(noise.astype(np.float32), 16000, -16, times, np.array([0, decibels]))
    assert len(samples) == len(noise)
    assert np.abs(resample_poly(samples, 4, 1)).max() < 10 ** (-1 / 20)
