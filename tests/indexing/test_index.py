import json
from dataclasses import replace

import numpy as np
import pytest

from avtts.errors import AvttsError
from avtts.indexing.index import make_index
from avtts.indexing.learning import Delivery, train_target_model
from avtts.indexing.measurements import measure_voice
from avtts.indexing.pruning import find_penalties
from avtts.selection.network import predict
from avtts.store.index import ACOUSTIC_TARGETS, PENALTIES, STEPS, load_index, save_index
from avtts_frontend.phones import PHONE_NUMBERS


@pytest.fixture(scope="module")
def measured(toy):
    return measure_voice(toy.media)


def test_nothing_is_learned_from_what_is_held_out_yet_it_is_predicted(toy, measured):
    held = range(35, 41)
    first = measured.first_phones[held[0]]
    index = make_index(toy.media, measured, held)
    assert index.order.max() < 2 * first

    acoustic_targets, envelopes = (
        measured.demiphones.acoustic_targets.copy(),
        measured.demiphones.envelopes.copy(),
    )
    acoustic_targets[2 * first :] = envelopes[2 * first :] = 0
    spoiled = measured.demiphones._replace(acoustic_targets=acoustic_targets, envelopes=envelopes)
    other = make_index(toy.media, replace(measured, demiphones=spoiled), held)
    assert all(
        map(np.array_equal, other.model + other.envelope_model, index.model + index.envelope_model)
    )

    predicted = predict(index.model, index.features[first:])[:, ACOUSTIC_TARGETS["spectrum"]]
    true = index.acoustic_targets[2 * first :, ACOUSTIC_TARGETS["spectrum"]] / STEPS
    assert np.mean((predicted - true) ** 2) < 0.2 * true.var()


@pytest.mark.parametrize("wanted", [-1, 0, 1.5])
def test_a_model_predicts_for_the_way_of_speaking_that_is_wanted(toy, wanted):
    features = toy.index.features
    haste = np.random.default_rng(0).normal(size=len(features)).astype(np.float32)
    usual = np.where(features[:, 0] == PHONE_NUMBERS["M"], 1, -1)
    acoustic_targets = np.rint(STEPS * (usual + haste)).astype(np.int8).repeat(2)[:, None]
    model = train_target_model(
        features, acoustic_targets, np.arange(len(features)), [Delivery(haste, wanted)]
    )
    assert np.abs(predict(model, features)[::2, 0] - usual - wanted).mean() < 0.15


@pytest.mark.parametrize("fault", ["long", "misaligned", "mispitched", "clipped", "lips"])
def test_a_faulty_phone_is_the_most_flawed(measured, fault):
    parts = measured.demiphones._make(part.copy() for part in measured.demiphones)
    phone = np.flatnonzero(parts.features[:, 0] == PHONE_NUMBERS["M"])[3]
    openings = np.where(np.isin(parts.features[:, 0], [PHONE_NUMBERS[p] for p in "MP"]), 0, 0.1)
    if fault == "long":
        parts.acoustic_targets[2 * phone, ACOUSTIC_TARGETS["duration"]] += 1
    elif fault == "misaligned":
        parts.scores[phone] = -20
    elif fault == "mispitched":
        parts.acoustic_targets[2 * phone, ACOUSTIC_TARGETS["pitch"]] += np.log(2)
    elif fault == "clipped":
        parts.peaks[2 * phone] = 1
    else:
        openings[phone] = 0.04
    penalties = find_penalties(parts._replace(openings=openings), np.arange(len(openings)))
    assert (
        penalties[:, PENALTIES.index("lips" if fault == "lips" else "outlier")].argmax()
        == 2 * phone
    )


def test_an_index_of_another_version_asks_for_reindex(toy, tmp_path):
    save_index(toy.index, tmp_path)
    assert np.array_equal(load_index(tmp_path).acoustic_targets, toy.index.acoustic_targets)
    facts = json.loads((tmp_path / "index.json").read_text())
    (tmp_path / "index.json").write_text(json.dumps(facts | {"version": 99}))
    with pytest.raises(AvttsError, match="avtts reindex"):
        load_index(tmp_path)
