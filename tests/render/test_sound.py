import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import find_peaks

from avtts.face.frame_plan import plan_frames
from avtts.prosody.pauses import Margins
from avtts.render.passage import Chosen
from avtts.selection.exact_match import exact_match
from avtts.speak.settings import make_settings
from avtts.speak.voice import Voice
from avtts.store.index import ACOUSTIC_TARGETS
from avtts_frontend import read
from tests.toy_voice import RATE, make_voice, sentences, varied_takes, with_frames


def pulses(samples):
    """Where the toy speaker's glottis closes: at the sharpest bends of the wave."""
    bends = np.diff(samples, 2)
    return find_peaks(bends, height=0.4 * bends.max(), distance=RATE // 320)[0]


def pitch(speech, start, end):
    return RATE / np.median(np.diff(pulses(speech.audio[round(start * RATE) : round(end * RATE)])))


def vowel_joined_in_the_middle(folder, first, second):
    """The samples of "law", whose vowel is half from one take and half from another."""
    voice = make_voice(folder, [("Law.", *first), ("Law.", *second)])
    phrases = next(read("Law.")).phrases
    one, other = (
        exact_match(voice.media, voice.inventory(make_settings(exclude=name)), phrases)
        for name in ("take1", "take0")
    )
    mixed = replace(one, demiphones=np.append(one.demiphones[:4], other.demiphones[4:]))
    [passage] = voice.render([Chosen(mixed, Margins(0.2, 0.2))], make_settings(loudness="keep"))
    assert len(mixed.first_steps) == 3
    start, end = passage.timeline.phone_bounds[2:4].astype(int)
    return passage.sound[start:end]


@pytest.mark.parametrize(("low", "high"), [(100, 140), (180, 120), (200, 230)])
def test_a_join_of_two_pitches_glides_without_a_click(tmp_path, low, high):
    vowel = vowel_joined_in_the_middle(tmp_path, (low,), (high,))
    marks = pulses(vowel)
    changes = np.diff(np.log(np.diff(marks))) * np.sign(low - high)
    assert changes.min() > -0.02  # It never turns back,
    assert changes.max() < abs(np.log(high / low)) / 4  # nor jumps.
    between = np.abs(np.diff(vowel, 2))
    heights = between[marks]
    assert heights.max() < 1.35 * heights.min()
    between[(marks[:, None] + np.arange(-2, 3)).clip(0, len(between) - 1)] = 0
    assert between[marks[0] : marks[-1]].max() < 0.75 * heights.min()


def test_a_step_of_level_is_spread_out(tmp_path):
    vowel = vowel_joined_in_the_middle(tmp_path, (150, 0.5), (150, 1.0))
    heights = np.log(np.diff(vowel, 2)[pulses(vowel)])
    assert heights[-1] - heights[0] > 0.5
    assert np.abs(np.diff(heights)).max() < 0.15


def test_a_recorded_sentence_comes_back_sample_for_sample(toy):
    speech = toy.say(varied_takes()[7][0], loudness="keep")
    (unit,) = speech.units
    assert unit.recording == "take7"
    start, end = round(speech.words[0].start * RATE), round(speech.words[-1].end * RATE)
    shift = toy.media.starts[7] + round((unit.source_start - unit.start) * RATE)
    np.testing.assert_allclose(
        speech.audio[start:end], toy.media.sound(start + shift, end + shift), atol=1e-6
    )


def test_each_sentence_of_a_recording_comes_back_with_its_pauses(tmp_path):
    voice = make_voice(tmp_path, [("See my lamb. Pay, say me.",), ("Pay me, see lamb.",)])
    assert [unit.recording for unit in voice.say("Pay, say me. See my lamb.").units] == [
        "take0"
    ] * 2


def test_a_compact_voice_matches_an_ordinary_one(tmp_path, toy):
    compact = make_voice(tmp_path, varied_takes(), compact=True)
    text = varied_takes()[7][0]
    assert compact.say(text).units == toy.say(text).units
    assert np.corrcoef(compact.say(text).audio, toy.say(text).audio)[0, 1] > 0.9
    for text in sentences(5, seed=9):
        assert compact.say(text).duration == pytest.approx(toy.say(text).duration, rel=0.08)


@pytest.mark.parametrize("rate", [0.5, 0.8, 1.3, 2])
def test_rate_changes_the_length_and_keeps_the_pitch(toy, rate):
    usual, changed = (toy.say("Law may lie low see.", rate=r) for r in (1, rate))

    def length(speech):
        return speech.words[-1].end - speech.words[0].start

    assert length(changed) == pytest.approx(length(usual) / rate, rel=0.02)
    assert pitch(changed, *changed.phones[4][2:]) == pytest.approx(
        pitch(usual, *usual.phones[4][2:]), rel=0.04
    )


def test_statements_end_as_the_speakers_do_and_questions_rise(toy):
    def ending(text):
        speech = toy.say(text)
        end = speech.words[-1].end
        return 12 * np.log2(pitch(speech, end - 0.06, end) / pitch(speech, 0, speech.words[-2].end))

    assert abs(ending("May me see my law.")) < 0.8
    assert ending("May me see my law?") > 3


def test_pauses_have_the_length_asked_for_and_the_sound_of_the_room(toy):
    speech = toy.say(
        '<speak>See me <break time="1500ms"/> pay my, low lamb.</speak>', method="paper"
    )
    me, pay, my, low = speech.words[1:5]
    assert pay.start - me.end == pytest.approx(1.5, abs=0.01)
    assert low.start - my.end == pytest.approx(toy.index.pause, abs=0.01)
    room = speech.audio[round((me.end + 0.3) * RATE) : round((pay.start - 0.3) * RATE)]
    assert 0.5e-4 < room.std() < 1.5e-4


def test_units_are_brought_to_their_due_length_but_not_by_the_papers_method(toy):
    *layers, bias = toy.index.model
    longer = bias.reshape(2, -1).copy()
    longer[:, ACOUSTIC_TARGETS["duration"]] += 1
    slow = Voice(toy.stored, replace(toy.index, model=(*layers, longer.ravel())))

    def stretches(**options):
        units = slow.say("Law may lie low see my lamb.", **options).units
        return np.array([(u.end - u.start) / (u.source_end - u.source_start) for u in units])

    assert np.median(stretches()) > 1.1
    assert np.abs(stretches(method="paper") - 1).max() < 0.08


@pytest.mark.parametrize("mark", ".?!")
def test_the_papers_method_keeps_the_recorded_pitch_to_the_end_of_a_phrase(tmp_path, mark):
    voice = make_voice(tmp_path, [(text, 150) for text in sentences(12, seed=1)])
    (passage,) = voice.say(f"May me see my law{mark}", method="paper").passages
    assert np.abs(12 * np.log2(passage.pitch[1] / 150)).max() < 1


def test_silence_takes_no_memory(toy, tmp_path):
    voice = with_frames(toy, 25)
    text = "<speak>See " + '<break time="60s"/>' * 20 + " me.</speak>"
    voice.write("See me.", tmp_path / "a.wav")
    tracemalloc.start()
    try:
        voice.write(text, tmp_path / "long.wav")
        (passage,) = voice.say(text).passages
        plan_frames(voice.media.pictures, passage.timeline)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (tmp_path / "long.wav").stat().st_size > 2 * 1200 * RATE
    assert peak < 0.1 * 4 * 1200 * RATE


@given(st.integers(0, 3 * RATE), st.integers(0, RATE))
def test_any_slice_of_a_sound_is_that_part_of_the_whole(toy, start, length):
    (passage,) = toy.say("See me, pay my lamb.").passages
    span = slice(start, start + length)
    np.testing.assert_array_equal(passage.sound[span], passage.sound[:][span])
