from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import butter, correlate, sosfilt, welch

from avtts.analysis.spectrum import spectra
from avtts.indexing.index import make_index
from avtts.indexing.measurements import measure_voice
from avtts.render.postfilter import WIDEST_CHANGE, envelope_gaps, postfilter
from avtts.selection.weights import preset_weights
from avtts.speak.voice import Voice
from avtts.store.index import ACOUSTIC_TARGETS, ENVELOPE, PARTS, PENALTIES, STEPS
from tests.toy_voice import RATE, sentences

WIDTH = ENVELOPE["spectrum"].stop


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(0, 0.05, count).astype(np.float32)


def unclear(index, surprisal=0.5):
    """The toy's phones are never confused, but a real speaker's are."""
    penalties = index.penalties.copy()
    penalties[:, PENALTIES.index("unclear")] = surprisal * STEPS
    return replace(index, penalties=penalties)


def envelope(samples, rate, start, end):
    centres = np.arange(round(start * rate), round(end * rate), rate // 200)
    return np.column_stack(spectra(samples, rate, centres)).mean(axis=0)


@pytest.mark.parametrize("rate", [16000, 22050, 24000, 48000])
def test_each_part_changes_by_what_was_asked_and_nothing_moves(rate):
    asked = np.random.default_rng(rate).normal(0, 1.5, (2, WIDTH)).astype(np.float32)
    before = sosfilt(butter(10, 7700, fs=rate, output="sos"), noise(2 * rate)).astype(np.float32)
    changes = asked.repeat(4 * PARTS, axis=0).reshape(8, PARTS, WIDTH)
    after = postfilter(before, rate, np.linspace(0, 2 * rate, 9), changes)
    for wanted, span in zip(asked, [(0.1, 0.9), (1.1, 1.9)], strict=True):
        change = envelope(after, rate, *span) - envelope(before, rate, *span)
        np.testing.assert_allclose(change, wanted, rtol=0.2, atol=0.3)  # The window blurs detail.
    assert correlate(after, before).argmax() == len(before) - 1


@pytest.mark.parametrize("count", [1, 111, 112, 113, 224, 5000])
def test_a_change_of_level_alone_leaves_the_wave_as_it_was(count):
    before, changes = noise(count), np.zeros((1, PARTS, WIDTH), np.float32)
    changes[..., ENVELOPE["energy"]] = 20 * np.log10(2)
    after = postfilter(before, 14000, np.array([0, count]), changes)  # All of it in the bands.
    assert after.dtype == np.float32
    np.testing.assert_allclose(after, 2 * before, atol=1e-6)


def test_silence_stays_silent():
    before = np.append(noise(RATE), np.zeros(RATE, np.float32))
    changes = np.full((1, PARTS, WIDTH), 3, np.float32)
    after = postfilter(before, RATE, np.array([0, 2 * RATE]), changes)
    assert not after[RATE + RATE // 50 :].any()


@pytest.mark.parametrize("decibels", [-30, 0, 30])
def test_no_frequency_changes_beyond_the_limit_and_unmeasured_ones_not_at_all(decibels):
    rate, changes = 48000, np.zeros((1, PARTS, WIDTH), np.float32)
    changes[..., :3] = decibels, 20, -10
    before = noise(rate)
    after = postfilter(before, rate, np.array([0, rate]), changes)
    (hertz, had), (_, has) = welch(before, rate), welch(after, rate)
    gains = abs(10 * np.log10(has / had))[1:]
    assert gains.max() == pytest.approx(WIDEST_CHANGE, abs=0.5)
    assert gains[hertz[1:] > 11000].max() < 0.1


def test_the_envelope_that_is_sought_is_that_of_unhurried_speech(toy):
    """Here the longer a phone is, the more of the first cepstrum it has."""
    measured = measure_voice(toy.media)
    parts = measured.demiphones
    durations = parts.acoustic_targets[:, ACOUSTIC_TARGETS["duration"]].astype(np.float32)
    envelopes = parts.envelopes.copy()
    envelopes[..., 1] += 10 * durations
    index = make_index(toy.media, replace(measured, demiphones=parts._replace(envelopes=envelopes)))

    def sought(voice):
        passages = voice.say(" ".join(sentences(10, seed=8))).passages
        return np.concatenate(
            [0.7 * envelope_gaps(unclear(voice.index), p.selection)[..., 1] for p in passages]
        ).mean()

    assert sought(Voice(toy.stored, index)) > sought(toy) + 1


@pytest.mark.parametrize("text", ["Pie.", "Low, see my lamb?", "Mass may seem low."])
def test_loudness_and_pauses_stay_as_they_were(toy, text):
    *layers, bias = toy.index.envelope_model
    louder = bias.reshape(-1, WIDTH) + np.eye(WIDTH, dtype=np.float32)[0]
    voice = Voice(toy.stored, replace(toy.index, envelope_model=(*layers, louder.ravel())))
    speech, plain = voice.say(text), voice.say(text, weights=preset_weights()._replace(clarify=0))
    assert abs(20 * np.log10(speech.audio.std() / plain.audio.std())) < 1
    selection = speech.passages[0].selection
    assert not envelope_gaps(voice.index, selection)[selection.phones == 0].any()


def test_takes_of_different_loudness_are_brought_together(toy):
    voice = Voice(toy.stored, unclear(toy.index))

    def spread(**changes):
        weights = preset_weights()._replace(energy=0, join_energy=0, **changes)
        levels = {}
        for text in sentences(40, seed=8):
            speech = voice.say(text, weights=weights)
            for phone in speech.phones:
                if phone.phone == "S":
                    middle = envelope(speech.audio, RATE, phone.start + 0.02, phone.end - 0.02)
                    levels[text, phone.start] = middle[0]
        return np.std(list(levels.values()))

    assert spread(clarify=1) < 0.85 * spread(clarify=0)


@pytest.mark.parametrize(("surprisal", "share"), [(0, 0.5), (0.375, 0.75), (3, 1)])
def test_a_clearer_voice_gets_less_of_the_filter(toy, surprisal, share):
    selection = toy.say("Mass may seem low.").passages[0].selection
    usual, gaps = (envelope_gaps(unclear(toy.index, s), selection) for s in (0.5, surprisal))
    assert usual.any()
    np.testing.assert_allclose(gaps, share * usual)


def test_units_that_are_as_predicted_get_sharper_formants_and_keep_their_tilt(toy):
    selection = toy.say("Low.").passages[0].selection
    flat = np.full_like(toy.index.envelopes, STEPS)
    *layers, weights, bias = toy.index.envelope_model
    index = replace(toy.index, envelopes=flat, envelope_model=(*layers, 0 * weights, 1 + 0 * bias))
    gaps = envelope_gaps(index, selection)[selection.phones > 0]
    np.testing.assert_allclose(gaps[..., :3], 0, atol=1e-5)
    assert (gaps[..., 3:] > 0).all()


def test_the_papers_method_leaves_the_envelope_alone(toy):
    *layers, bias = toy.index.envelope_model
    other = Voice(toy.stored, replace(toy.index, envelope_model=(*layers, bias[::-1] + 1)))
    ours, theirs = (v.say("Law may lie low see.", method="paper").audio for v in (toy, other))
    np.testing.assert_array_equal(ours, theirs)
