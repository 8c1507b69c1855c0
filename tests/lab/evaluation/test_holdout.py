from dataclasses import replace

import numpy as np
import pytest

from avtts import AvttsError
from avtts.indexing.measurements import measure_voice
from avtts.lab.evaluation.holdout import hold_out
from avtts.store.records import Block
from tests.toy_voice import make_voice

TEXTS = ["Ma see.", "ma see!", "See ma. Ma see.", "Me saw ma.", "Saw me.", "Ma zoo.", "Ma saw see."]


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return make_voice(tmp_path_factory.mktemp("small"), [(text,) for text in TEXTS]).stored


def test_no_unit_comes_from_a_held_out_take(toy):
    held = hold_out(toy.stored)
    names = {toy.media.recordings[number] for number in held.utterances}
    assert len(held.takes) == 4
    for take, speech in zip(held.takes, held.speak(), strict=True):
        assert {unit.recording for unit in toy.say(take.text).units} <= names
        assert not {unit.recording for unit in speech.units} & names


def test_nothing_is_learned_from_a_held_out_take(small):
    measured = measure_voice(small.media)
    held = hold_out(small, 1, measured=measured)

    def model_with_changed(number):
        acoustic_targets = measured.demiphones.acoustic_targets.copy()
        acoustic_targets[slice(*2 * measured.first_phones[number : number + 2])] += 1
        changed = replace(
            measured, demiphones=measured.demiphones._replace(acoustic_targets=acoustic_targets)
        )
        return hold_out(small, 1, measured=changed).voice.index.model[0]

    kept = min(set(range(len(TEXTS))) - held.utterances)
    assert np.array_equal(model_with_changed(held.takes[0].number), held.voice.index.model[0])
    assert not np.array_equal(model_with_changed(kept), held.voice.index.model[0])


def test_every_take_of_a_sentence_goes_with_it(small):
    only_first = replace(small, blocked=tuple(Block(f"take{n}", 0, 0.01) for n in range(1, 7)))
    held = hold_out(only_first, 3)
    assert [take.text for take in held.takes] == ["Ma see."]
    assert held.utterances == {0, 1, 2}


def test_a_sentence_with_a_phone_of_its_own_is_skipped_and_counted(small):
    held = hold_out(small, 6)
    assert 5 not in held.utterances
    assert held.skipped >= 1
    assert len(held.speak()) == len(held.takes) >= 1


def test_the_seed_picks_the_sentences(small):
    first, again, *others = (hold_out(small, 1, seed).utterances for seed in (0, 0, 1, 2))
    assert first == again
    assert any(other != first for other in others)


@pytest.mark.parametrize("count", [-1, 0, 7])
def test_an_impossible_count_names_the_range(small, count):
    with pytest.raises(AvttsError, match="from 1 to 6"):
        hold_out(small, count)


@pytest.mark.parametrize("texts", [["Ma see."], ["Ma.", "See."], ["Ma see.", "Ma see."]])
def test_a_voice_with_nothing_to_spare_says_so(tmp_path, texts):
    with pytest.raises(AvttsError, match="Record more"):
        hold_out(make_voice(tmp_path, [(text,) for text in texts]).stored)
