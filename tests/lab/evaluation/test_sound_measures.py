import math

import numpy as np
import pytest
from scipy.signal import lfilter

from avtts import Speech
from avtts.lab.evaluation.joins import find_joins, measure_joins, sound_changes
from avtts.lab.evaluation.takes import read_take
from avtts.lab.evaluation.timing import measure_timing
from avtts_frontend.phones import PHONES, bare
from tests.toy_voice import RATE, sentences

LENGTH = 64 * RATE // 125  # Whole periods.


@pytest.fixture(scope="module")
def speeches(toy):
    return [toy.say(text) for text in sentences(6, seed=5)]


def vowel(pitch=125, level=1.0, formant=700):
    time = np.arange(LENGTH + 1024) / RATE
    source = sum(np.cos(2 * np.pi * pitch * k * time) for k in range(1, int(7000 / pitch)))
    angle = 2 * np.pi * formant / RATE
    sound = lfilter([1], [1, -1.8 * np.cos(angle), 0.81], source)[1024:]
    return (0.05 * level * sound / sound.std()).astype(np.float32)


def across(second):
    return sound_changes(np.append(vowel(), second), RATE, np.array([LENGTH]))[0]


def test_each_change_finds_its_own_step():
    assert across(vowel()) == pytest.approx([0, 0, 0], abs=0.3)
    assert across(vowel(level=2)) == pytest.approx([0, 0, 6.02], abs=0.3)
    # The tracker rounds a sudden step off, so it reads somewhat low.
    assert 1.8 < across(vowel(pitch=125 * 2 ** (3 / 12)))[1] < 3.3
    spectrum, _, energy = across(vowel(formant=2000))
    assert spectrum > 5
    assert energy < 0.5


def test_a_join_that_breaks_the_periods_still_has_its_pitch_step():
    assert across(vowel(pitch=125 * 2 ** (4 / 12))[50:])[1] > 2


def test_a_voiceless_side_has_no_pitch_step():
    assert math.isnan(across(np.random.default_rng(0).normal(0, 0.02, LENGTH).astype("f"))[1])


def test_joins_lie_between_units_and_name_their_phones(speeches):
    for speech in speeches:
        joins = find_joins(speech.passages[0])
        assert len(joins.samples)
        for sample, place, inside in zip(*joins, strict=True):
            time = sample / RATE
            assert min(abs(unit.start - time) for unit in speech.units) < 1e-4
            sides = [
                next(bare(phone.phone) for phone in speech.phones if phone.end > time + step)
                for step in (-0.001, 0.001)
            ]
            assert sides == [PHONES[number] for number in place]
            assert inside == all(abs(phone.start - time) > 0.001 for phone in speech.phones)


def test_joins_are_measured_in_the_sound_and_not_in_the_index(toy, speeches):
    def spoiled(speech):
        (passage,) = speech.passages
        samples = passage.sound[:]
        for at in find_joins(passage).samples:
            samples[at : at + 400] = 0
        return Speech(speech.text, [passage._replace(sound=samples)], None, None)

    good, bad = measure_joins(speeches, toy), measure_joins([*map(spoiled, speeches)], toy)
    for name in ("spectrum", "energy"):
        assert bad[name].natural == good[name].natural
        assert np.median(bad[name].at_joins) > 3 * np.median(good[name].at_joins)
        assert bad[name].ratio > good[name].ratio
    for change in good.values():
        assert change.weights.sum() <= np.isfinite(change.at_joins).sum() + 1e-9
    assert good["energy"].weights.sum() == pytest.approx(len(good["energy"].at_joins))


def test_a_recorded_sentence_has_no_joins_and_its_own_timing(toy):
    take = read_take(toy.media, 3)
    speech = toy.say(take.text)
    assert all(math.isnan(change.ratio) for change in measure_joins([speech], toy).values())
    assert measure_timing([speech]) == pytest.approx(measure_timing([take]), rel=0.02)
    seconds = take.phones[-1].start - take.phones[0].end
    assert measure_timing([take]).rate == pytest.approx(4 * 60 / seconds)
    assert measure_timing([take]).unit_demiphones == 2 * (len(take.phones) - 2)


def test_rate_and_unit_length_follow_the_speech(toy, speeches):
    usual = measure_timing(speeches)
    slow = measure_timing([toy.say(speech.text, rate=0.5) for speech in speeches])
    assert slow.rate == pytest.approx(usual.rate / 2, rel=0.05)
    assert (
        1 <= usual.unit_demiphones < measure_timing([read_take(toy.media, 3)]).unit_demiphones / 2
    )
    paused = measure_timing([toy.say("Ma, see, low.")])
    assert paused.rate < 0.8 * paused.articulation_rate
