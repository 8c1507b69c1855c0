"""Each cost changes the choice that it should, and only when it has weight."""

from dataclasses import replace

import numpy as np
import pytest

from avtts.errors import AvttsError
from avtts.phonetics import VOCALIC
from avtts.selection.context import COLUMN, feature_array
from avtts.selection.join_cost import join_costs
from avtts.selection.target_cost import TargetCost
from avtts.selection.viterbi import cheapest_path
from avtts.selection.weights import Weights, preset_weights
from avtts.speak.settings import make_settings
from avtts.store.index import ACOUSTIC_TARGETS, JOIN_FEATURES, PENALTIES, SPECTRAL
from avtts_frontend import read
from avtts_frontend.phones import PHONE_NUMBERS

NONE = Weights(*[0] * len(Weights._fields))
FEATURES = feature_array(next(read("Say my lay.")).phrases)
PHONE, STEP = 4, 8  # The first half of the vowel of "my".


def choice(index, weights):
    """Between two rival phones, of which the first wins a tie."""
    return int(TargetCost(index, FEATURES, weights)(np.array([STEP]), np.array([[0, 2]])).argmin())


@pytest.fixture
def rivals(toy):
    """An index of two perfect examples of the phone, with room for mouth acoustic_targets."""
    *layers, weights, bias = toy.index.model
    more = ACOUSTIC_TARGETS["mouth"].stop - ACOUSTIC_TARGETS["mouth"].start
    wider = (
        np.pad(x.reshape(len(x), 2, -1), [(0, 0), (0, 0), (0, more)]) for x in (weights, bias[None])
    )
    weights, bias = (x.reshape(len(x), -1) for x in wider)
    index = replace(
        toy.index,
        model=(*layers, weights, bias[0]),
        features=FEATURES[[PHONE, PHONE]],
        acoustic_targets=np.zeros((4, ACOUSTIC_TARGETS["mouth"].stop), np.int8),
        contexts=np.zeros((4, SPECTRAL.stop - SPECTRAL.start), np.int8),
        penalties=np.zeros((4, len(PENALTIES)), np.uint8),
    )
    index.acoustic_targets[:] = np.rint(TargetCost(index, FEATURES, NONE).acoustic_targets[STEP])
    index.contexts[:] = index.acoustic_targets[:, SPECTRAL]
    return index


@pytest.mark.parametrize(
    ("weight", "feature"),
    [
        ("near_phone", "previous"),
        ("far_phone", "next"),
        ("second_phones", "second_previous"),
        ("second_phones", "second_next"),
        ("stress", "stress"),
        ("syllable_position", "syllable_part"),
        ("word_position", "word_edge"),
        ("phrase_position", "syllables_after_in_phrase"),
        ("part_of_speech", "word_class"),
        ("phrase_type", "phrase_kind"),
    ],
)
def test_symbolic_cost(rivals, weight, feature):
    rivals.features[0, COLUMN[feature]] ^= 1
    assert choice(rivals, NONE) == 0
    assert choice(rivals, NONE._replace(**{weight: 1})) == 1


@pytest.mark.parametrize("trait", ACOUSTIC_TARGETS)
def test_learned_cost(rivals, trait):
    rivals.acoustic_targets[0, ACOUSTIC_TARGETS[trait]] += 20
    assert choice(rivals, preset_weights(method="paper")) == 0
    assert choice(rivals, NONE._replace(**{trait: 1})) == 1


def test_contrast_aims_further_from_the_mean_of_the_vowels(toy):
    def from_centre(contrast):
        targets = TargetCost(toy.index, FEATURES, NONE._replace(contrast=contrast)).acoustic_targets
        return targets[:, SPECTRAL] - toy.index.centres[FEATURES[:, 0].repeat(2)]

    plain, distinct = from_centre(0), from_centre(0.5)
    np.testing.assert_allclose(distinct[STEP], 1.5 * plain[STEP], atol=1e-3)
    np.testing.assert_array_equal(distinct[:2], plain[:2])  # A pause has nothing to make clear.
    vowels = VOCALIC[toy.index.features[:, 0]].repeat(2)
    mean = toy.index.contexts[vowels].mean(axis=0)
    np.testing.assert_allclose(toy.index.centres[FEATURES[PHONE, 0]], mean, atol=1)


def test_unhurried_speech_gives_the_time_of_function_words_to_the_starts_of_others(toy):
    def lengths(unhurried):
        cost = TargetCost(toy.index, FEATURES, NONE._replace(unhurried=unhurried))
        return cost.acoustic_targets[2:-2:2, ACOUSTIC_TARGETS["duration"].start]

    longer = lengths(0.1) - lengths(0)
    onsets, function_word, others = longer[[0, 4]], longer[[2, 3]], longer[[1, 5]]  # say my lay
    assert onsets.min() > 2 * others.max() and others.min() > 4 * max(function_word.max(), 0)


def test_learned_context_cost(rivals):
    rivals.contexts[0] += 10
    assert choice(rivals, preset_weights(method="paper")) == 0
    assert choice(rivals, NONE._replace(context=1)) == 1


@pytest.mark.parametrize("flaw", ["outlier", "unclear", "lips"])
def test_flaw(rivals, flaw):
    rivals.penalties[0, PENALTIES.index(flaw)] = 16
    assert choice(rivals, preset_weights(method="paper")) == 0
    assert choice(rivals, NONE._replace(**{flaw: 1})) == 1


def test_frames_without_a_face_are_avoided_whatever_the_weights(rivals):
    rivals.penalties[0, PENALTIES.index("faceless")] = 16
    assert choice(rivals, NONE) == 1


def joined(index, weights):
    """Which of demiphones 2 and 4 is chosen to follow demiphone 0."""
    candidates, phones = np.array([[0, 0], [2, 4]]), np.full(2, PHONE_NUMBERS["AA"])
    return cheapest_path(
        np.zeros((2, 2), np.float32), join_costs(index, candidates, phones, weights)
    )[1]


@pytest.fixture
def join_features(toy):
    index = replace(toy.index, join_features=np.zeros((6, JOIN_FEATURES["pca"].stop), np.int8))
    index.join_features[:, JOIN_FEATURES["voiced"]] = 1
    return index


@pytest.mark.parametrize("measure", [name for name in JOIN_FEATURES if name != "voiced"])
def test_join_cost(join_features, measure):
    join_features.join_features[2, JOIN_FEATURES[measure]] = 20
    only = NONE._replace(**{f"join_{measure}": 1})
    assert joined(join_features, only) == 1
    assert joined(join_features, preset_weights()._replace(**{f"join_{measure}": 0})) == 0


def test_pitch_does_not_count_where_a_side_is_voiceless(join_features):
    (
        join_features.join_features[2, JOIN_FEATURES["pitch"]],
        join_features.join_features[2, JOIN_FEATURES["voiced"]],
    ) = 50, 0
    join_features.join_features[4, JOIN_FEATURES["pitch"]] = 5
    assert joined(join_features, NONE._replace(join_pitch=1)) == 0


def test_presets_choose_for_their_own_side(join_features):
    join_features.join_features[2, JOIN_FEATURES["spectrum"]] = join_features.join_features[
        4, JOIN_FEATURES["landmarks"]
    ] = 20
    assert joined(join_features, preset_weights("best-video")) == 0
    assert joined(join_features, preset_weights("best-audio")) == 1


def test_joins_prefer_a_closure_to_a_vowel_and_a_vowel_to_a_glide(join_features):
    def cost(phone):
        candidates, phones = np.array([[4], [0], [2]]), np.full(3, PHONE_NUMBERS[phone])
        return join_costs(join_features, candidates, phones, preset_weights())[1].item()

    assert cost("T") < cost("AA") < cost("W")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_weights_file_changes_only_what_it_names(tmp_path, encoding):
    (path := tmp_path / "w.json").write_text('{"join_pitch": 7}\r\n', encoding=encoding)
    assert make_settings(weights=path).weights == preset_weights()._replace(join_pitch=7)


@pytest.mark.parametrize(
    ("text", "named"),
    [("{", "not JSON"), ("[1]", "by name"), ('{"pich": 1}', "pich"), ('{"pitch": NaN}', "nan")],
)
def test_a_bad_weights_file_is_named(tmp_path, text, named):
    (path := tmp_path / "w.json").write_text(text)
    with pytest.raises(AvttsError, match=named):
        make_settings(weights=path)
