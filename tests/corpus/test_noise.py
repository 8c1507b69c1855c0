"""Steady noise is found and reduced, and clean sound is left alone."""

import numpy as np
import pytest

from avtts import AvttsError, build_voice
from avtts.analysis.noise import are_noisy, excess_noise, reduce_noise
from avtts.building.check import check_corpus
from avtts.media.decode_sound import read_sound
from avtts.store.voice import open_voice
from tests.corpus.making import RATE, in_noise, write


def decibels(sound, other):
    return 10 * np.log10(sound.var() / other.var())


def test_clean_recordings_are_not_noisy(aligned):
    assert not any(are_noisy([getattr(part, "noise", np.nan) for _, part in aligned]))


@pytest.mark.parametrize(
    ("excesses", "noisy"),
    [
        ([-12, -10, 9, -11, -12], [0, 0, 0, 0, 0]),  # A cough.
        ([5, 4, np.nan, -1, 6], [1, 1, 1, 1, 1]),
        ([12, -15, -15] * 6, None),
    ],
)
def test_neighbours_decide_what_one_utterance_leaves_in_doubt(excesses, noisy):
    found = are_noisy(excesses)
    assert found == noisy if noisy else found[3:-3] == [1, 0, 0] * 4


def test_noise_goes_down_and_speech_stays(clip):
    _, samples, segment = clip
    samples = np.pad(samples, (0, 1))[round(segment.start * RATE) : round(segment.end * RATE)]
    noisy = in_noise(samples, 15)
    assert excess_noise(noisy, RATE, segment.alignment) > 7
    reduced = reduce_noise(np.pad(noisy, (3000, 0)), RATE)[3000:]  # After an editor's silence.
    first, last = (segment.alignment.bounds[[1, -2]] * RATE).astype(int)
    assert decibels(noisy[: first - 800], reduced[: first - 800]) > 9
    assert abs(decibels(samples[first:last] / 2, reduced[first:last])) < 1
    assert decibels(noisy - samples / 2, reduced - samples / 2) > 3


@pytest.mark.parametrize("mains", [49.97, 60.02])
def test_hum_is_removed_from_under_the_speech(arctic, mains):
    samples = read_sound(arctic[0].sound, RATE)
    phase = 2 * np.pi * mains * np.arange(len(samples)) / RATE
    hum = (samples.std() / 4 * (np.sin(phase) + np.sin(2 * phase + 1))).astype(np.float32)
    assert decibels(hum, reduce_noise(samples + hum, RATE) - samples) > 15


def test_a_build_reduces_noise_unless_it_is_to_be_kept(arctic, tmp_path):
    def built(corpus, noise):
        voice = build_voice(tmp_path / corpus, tmp_path / "voice", noise=noise, jobs=1)
        media = open_voice(voice).media
        return voice.corrections, np.array(media.sound(0, int(media.starts[-1])))

    for corpus, change in {"clean": lambda x: x, "fan": lambda x: in_noise(x, 15)}.items():
        for recording in arctic[4:6]:
            samples = change(read_sound(recording.sound, RATE))
            path = write(tmp_path / corpus / f"{recording.name}.wav", samples)
            path.with_suffix(".txt").write_text(recording.text)
    (said, reduced), (_, kept) = built("clean", "reduce"), built("clean", "keep")
    assert not said
    assert (reduced == kept).all()
    (said, reduced), (unsaid, kept) = built("fan", "reduce"), built("fan", "keep")
    assert said == ("There is steady noise or hum in arctic_a0005 and 1 more",)
    assert (unsaid, check_corpus(tmp_path / "fan").corrections) == ((), said)
    assert decibels(kept[:1600], reduced[:1600]) > 9
    with pytest.raises(AvttsError, match="'reduce' and 'keep'"):
        built("fan", "loud")
