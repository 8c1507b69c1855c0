import numpy as np
import pytest
from scipy.signal import correlate

from avtts.analysis.spectrum import spectra
from avtts.render.timbre import WIDEST_CHANGE, change_timbre
from avtts.selection.weights import MAX_WEIGHT, preset_weights
from avtts.store.index import PARTS, TIMBRE
from tests.toy_voice import RATE, sentences

WIDTH = TIMBRE["spectrum"].stop


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(0, 0.05, count).astype(np.float32)


def timbre(samples, rate, start, end):
    centres = np.arange(round(start * rate), round(end * rate), rate // 200)
    return np.column_stack(spectra(samples, rate, centres)).mean(axis=0)


@pytest.mark.parametrize("rate", [16000, 22050, 24000, 48000])
def test_each_part_changes_by_what_was_asked_and_nothing_moves(rate):
    asked = np.random.default_rng(rate).normal(0, 1.5, (2, WIDTH)).astype(np.float32)
    before = noise(2 * rate)
    changes = asked.repeat(4 * PARTS, axis=0).reshape(8, PARTS, WIDTH)
    after = change_timbre(before, rate, np.linspace(0, 2 * rate, 9), changes)
    for wanted, span in zip(asked, [(0.1, 0.9), (1.1, 1.9)], strict=True):
        change = timbre(after, rate, *span) - timbre(before, rate, *span)
        np.testing.assert_allclose(change, wanted, rtol=0.2, atol=0.3)  # The window blurs detail.
    assert correlate(after, before).argmax() == len(before) - 1


@pytest.mark.parametrize("count", [1, 127, 128, 129, 256, 5000])
def test_a_change_of_level_alone_leaves_the_wave_as_it_was(count):
    before, changes = noise(count), np.zeros((1, PARTS, WIDTH), np.float32)
    changes[..., TIMBRE["energy"]] = 20 * np.log10(2)
    after = change_timbre(before, RATE, np.array([0, count]), changes)
    assert after.dtype == np.float32
    np.testing.assert_allclose(after, 2 * before, atol=1e-6)


def test_silence_stays_silent_and_no_change_is_beyond_the_limit():
    before, changes = (
        np.append(noise(RATE), np.zeros(RATE, np.float32)),
        np.full((1, 1, WIDTH), 1e4),
    )
    after = change_timbre(before, RATE, np.array([0, 2 * RATE]), changes.astype(np.float32))
    assert 20 * np.log10(after.std() / before.std()) == pytest.approx(WIDEST_CHANGE, abs=1)
    assert not after[RATE + RATE // 50 :].any()


def test_takes_of_different_loudness_are_brought_together(toy):
    def spread(**changes):
        weights = preset_weights()._replace(energy=0, join_energy=0, **changes)
        levels = {}
        for text in sentences(40, seed=8):
            speech = toy.say(text, weights=weights)
            for phone in speech.phones:
                if phone.phone == "S":
                    middle = timbre(speech.audio, RATE, phone.start + 0.02, phone.end - 0.02)
                    levels[text, phone.start] = middle[0]
        return np.std(list(levels.values()))

    assert spread() < 0.7 * spread(clarify=0)


def test_the_papers_method_leaves_the_timbre_alone(toy):
    (passage,) = toy.say("Law may lie low see.", method="paper").passages
    assert not passage.selection.timbre_changes.any()


def test_the_largest_weight_still_gives_sound(toy):
    weights = preset_weights()._replace(clarify=MAX_WEIGHT)
    assert 0.005 < toy.say("Law may lie low see.", weights=weights).audio.std() < 0.5
