from itertools import pairwise

import numpy as np
import pytest

from tests.toy_voice import make_voice

FRAME = 0.041


def say(voice, ssml, **options):
    return voice.say(f"<speak>{ssml}</speak>", **options)


def pause(milliseconds):
    return f'<break time="{milliseconds}ms"/>'


@pytest.mark.parametrize("milliseconds", [0, 1, 10, 30, 100, 1000])
def test_a_break_between_sentences_has_its_length_and_cuts_no_word(toy, milliseconds):
    for rate in np.linspace(0.8, 1.3, 8):
        speech = say(toy, f"See me.{pause(milliseconds)} Pay.", rate=rate)
        _, me, pay = speech.words
        assert 0 < pay.start - me.end == pytest.approx(milliseconds / 1000, abs=FRAME + 0.02)
        assert all(phone.start < phone.end for phone in speech.phones)
        assert all(a.end <= b.start + 1e-6 for a, b in pairwise(speech.units))


@pytest.mark.parametrize(("milliseconds", "seconds"), [(0, 0.28), (3, 0.28), (2000, 2)])
def test_a_closing_break_is_whole_and_lets_the_mouth_shut(toy, milliseconds, seconds):
    speech = say(toy, f"See me{pause(milliseconds)}")
    assert speech.duration - speech.words[-1].end == pytest.approx(seconds, abs=FRAME)


@pytest.mark.parametrize("stop", ["", "."])
def test_marks_keep_their_places_among_breaks(toy, stop):
    mark = '<mark name="m"/>'
    gap = f"{mark}{pause(1000)}{mark}{pause(500)}{mark}"
    speech = say(toy, f"{gap}See{stop}{gap} me{stop}{gap}")
    ends = [0, *(word.end for word in speech.words)]
    due = [end + delay for end in ends for delay in (0, 1, 1.5)]
    assert [mark.time for mark in speech.marks] == pytest.approx(due, abs=FRAME)


def test_a_mark_before_a_break_stays_with_its_word_where_a_long_sentence_is_parted(toy):
    speech = say(toy, f'see me<mark name="m"/>{pause(300)} ' * 40)
    assert len(speech.passages) > 1
    ends = [word.end for word in speech.words[1::2]]
    assert [mark.time for mark in speech.marks] == pytest.approx(ends)


def test_a_recorded_sentence_does_not_come_back_with_a_pause_that_was_refused(tmp_path):
    voice = make_voice(tmp_path, [("See me, pay.", 120, 1.0)])
    _, me, pay = voice.say("See me, pay.").words
    assert pay.start - me.end > 0.1
    _, me, pay = say(voice, 'See me, <break strength="none"/> pay.').words
    assert pay.start == me.end
