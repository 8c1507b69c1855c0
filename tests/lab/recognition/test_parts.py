"""Features, noise, stream weights, the split and the statistics, each against a known answer."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, signal

from avtts.errors import AvttsError
from avtts.lab.recognition.cepstra import band_cepstra, lpc_cepstra, power_spectra
from avtts.lab.recognition.features import lip_parameters, observe
from avtts.lab.recognition.mosaic import mosaic
from avtts.lab.recognition.noise import estimated_snr, in_noise
from avtts.lab.recognition.split import check_examples, split
from avtts.lab.recognition.sweep import Condition, Sweep
from avtts.lab.recognition.train import make_vocabulary
from avtts.lab.recognition.weights import descend, smooth_errors
from tests.toy_words import lips, toy_tokens


def test_lpcc_is_the_cepstrum_of_the_all_pole_model():
    frame = signal.lfilter([1], [1, -1.2, 0.6], np.random.default_rng(0).normal(size=448))
    windowed = frame * np.hamming(448)
    lags = np.correlate(windowed, windowed, "full")[447:462]
    poles = np.r_[1, -linalg.solve_toeplitz(lags[:-1], lags[1:])]
    expected = 2 * np.fft.irfft(-np.log(abs(np.fft.rfft(poles, 8192))))[1:15]
    assert lpc_cepstra(power_spectra(frame[None]), 14)[0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("kind", ["mfcc", "gfcc"])
def test_loudness_moves_only_the_first_cepstrum_and_tilt_the_second(kind):
    noise = np.random.default_rng(0).normal(size=400)
    frames = np.array([noise, 10 * noise, signal.lfilter([1], [1, -0.9], noise)])
    plain, loud, dull = band_cepstra(power_spectra(frames), kind)
    assert loud - plain == pytest.approx([math.log(100) * 26**0.5, *[0] * 25], abs=1e-3)
    assert dull[1] > plain[1] + 3


def test_lip_parameters_are_those_of_the_outline_however_it_is_turned():
    contour = lips(half_width=0.3, upper=0.05, lower=0.1) * np.exp(0.4j) + (2 + 1j)
    heights = np.outer([1, 8 / 9, 5 / 9], [0.05, 0.1]).ravel()
    assert lip_parameters(contour[None])[0] == pytest.approx([0.3, *heights], abs=0.002)


def test_a_tokens_frames_do_not_depend_on_its_neighbours():
    tokens = toy_tokens(2)
    together, alone = observe(tokens), observe(tokens[-1:])
    assert (together.sound.shape[1], together.lips.shape[1]) == (57, 14)
    assert together.both[-alone.lengths[0] :] == pytest.approx(alone.both, abs=1e-3)


def test_a_mosaic_runs_through_the_word_row_by_row():
    token = toy_tokens(1)[0]
    numbered = np.ones_like(token.mouth.images) * np.arange(len(token.mouth.times))[:, None, None]
    image = mosaic(replace(token, mouth=token.mouth._replace(images=numbered)))
    tiles = image[::24, ::24].ravel()
    assert image.shape == (7 * 24, 7 * 24)
    assert (np.diff(tiles) >= 0).all()
    assert len(set(tiles)) == pytest.approx(25 * (token.end - token.start + 0.14) + 1, abs=1)


@pytest.mark.parametrize("snr", [15, 5, -5, -10])
def test_noise_has_the_level_asked_for_and_is_estimated(snr):
    tokens = toy_tokens(10)
    clean, noisy = ([in_noise(token, level) for token in tokens] for level in (math.inf, snr))
    noise = noisy[0].sound - clean[0].sound
    assert 10 * np.log10(tokens[0].power / noise.var()) == pytest.approx(snr, abs=0.2)
    assert np.median([estimated_snr(token) for token in noisy]) == pytest.approx(snr, abs=1)
    assert min(map(estimated_snr, clean)) > 25


def test_descent_finds_a_weight_between_the_trials():
    random = np.random.default_rng(0)
    labels, trials = random.integers(4, size=2000), np.array([0, 0.1, 0.5, 1])
    heard, seen = (np.eye(4)[labels] + random.normal(0, s, (2000, 4)) for s in (0.9, 0.6))

    def scores(weight):
        return weight * heard + (1 - weight) * seen

    best = min(np.linspace(0, 1, 101), key=lambda w: smooth_errors(scores(w), labels, 3))
    assert 0.2 < best < 0.4
    found = descend(np.array([scores(w) for w in trials]), labels, trials, 3)
    assert found == pytest.approx(best, abs=0.03)


def test_a_mix_that_wins_by_a_word_or_two_does_not_replace_the_better_stream():
    labels, trials = np.zeros(100, int), np.array([0, 0.5, 1])
    for hits, expected in (((60, 62, 10), 0), ((10, 62, 60), 1), ((60, 70, 10), 0.5)):
        margins = np.where(np.arange(100) < np.array(hits)[:, None], 20.0, -20.0)
        scores = np.stack([margins, np.zeros_like(margins)], axis=2)
        assert descend(scores, labels, trials, 1) == pytest.approx(expected, abs=0.01)


@given(st.lists(st.sets(st.sampled_from("abc"), min_size=1), max_size=30), st.integers(0, 99))
def test_each_clip_is_in_one_part_and_each_word_is_trained(contents, seed):
    contents += [set("abc")] * 5
    training, tuning, testing = split(contents, "abc", seed)
    assert sorted(training + tuning + testing) == list(range(len(contents)))
    assert tuning and testing
    assert set().union(*(contents[place] for place in training)) == set("abc")


def test_the_split_gives_every_word_its_shares():
    contents = [{"a"}] * 10 + [{"b"}] * 50
    counts = [
        [sum(contents[n] == {w} for n in part) for w in "ab"] for part in split(contents, "ab", 0)
    ]
    assert counts == [[6, 30], [2, 10], [2, 10]]
    with pytest.raises(AvttsError, match=r'Too few examples of "a" \(4\), "c" \(0\)'):
        check_examples(contents[6:], "abc", [])


def test_the_vocabulary_is_spelled_as_alignments_are():
    assert make_vocabulary(["7", " Seven", "F", "blue ", ""]) == ("seven", "f", "blue")
    for entries, message in ((["one two"], "not one word"), (["one", "1"], "not 1")):
        with pytest.raises(AvttsError, match=message):
            make_vocabulary(entries)


def test_gains_are_paired_and_set_against_that_of_ori():
    wrong = {("ORI", "audio"): 300, ("ORI", "product"): 100, ("MUL", "audio"): 300}
    wrong["MUL", "product"] = 200
    answers = {Condition(*key, -5): (np.arange(400) < count) * 1 for key, count in wrong.items()}
    result = Sweep(("a", "b"), {"product": "audio"}, np.zeros(400, int), np.arange(400), answers)
    natural, synthetic = (Condition(group, "product", -5) for group in ("ORI", "MUL"))
    spread = 1.96 * math.sqrt(0.25 * 0.75 / 400)
    assert result.accuracy(natural) == pytest.approx([0.75, 0.75 - spread, 0.75 + spread], abs=0.01)
    assert result.gain(synthetic) == pytest.approx([0.25, 0.25 - spread, 0.25 + spread], abs=0.01)
    assert result.share_of_natural(natural) == (1, 1, 1)
    assert result.share_of_natural(synthetic) == pytest.approx([0.5, 0.43, 0.57], abs=0.01)
    assert result.confusions(natural).tolist() == [[300, 100], [0, 0]]
