import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from avtts import AvttsError, Voice
from avtts.indexing.breaths import find_breaths
from avtts.lab.evaluation.pitch import measure_intonation, vowel_pitches
from tests.toy_voice import RATE, sentences


def heard(speech, number):
    """A word's seconds, its pitch in semitones, and its level over the sentence's in decibels."""
    word = speech.words[number]
    samples = speech.audio[round(word.start * RATE) : round(word.end * RATE)]
    level = 20 * np.log10(samples.std() / speech.audio.std())
    return np.array([word.end - word.start, vowel_pitches(speech)[number][0], level])


def pauses(speech):
    return [b.start - a.end for a, b in zip(speech.words, speech.words[1:], strict=False)]


@pytest.mark.parametrize(
    "text",
    ["See my *law* lie low.", "<speak>See my <emphasis>law</emphasis> lie low.</speak>"],
)
def test_emphasis_makes_a_word_longer_higher_and_louder(toy, text):
    plain, moderate, strong = (
        heard(toy.say(each), 2) for each in ("See my law lie low.", text, "See my **law** lie low.")
    )
    assert (moderate > plain + np.array([0.02, 1, 0.5])).all()
    assert (strong[:2] > moderate[:2]).all()


@pytest.mark.parametrize("semitones", [-4, 3])
def test_pitch_moves_the_voice_and_keeps_its_time(toy, semitones):
    usual, moved = (toy.say("See my law lie low.", pitch=p) for p in (0, semitones))
    assert heard(moved, 2)[1] - heard(usual, 2)[1] == pytest.approx(semitones, abs=0.3)
    assert moved.duration == pytest.approx(usual.duration, abs=0.03)


def test_a_voice_an_octave_lower_loses_the_recorded_pitch():
    speeches = (Voice.load().say("The morning train was nearly empty.", pitch=p) for p in (0, -12))
    usual, lower = (np.concatenate(vowel_pitches(speech)) for speech in speeches)
    assert np.nanmedian(lower - usual) == pytest.approx(-12, abs=0.5)


def test_a_question_does_not_wait_for_masked_arrays():
    code = "import avtts, sys; avtts.Voice.load().say('Ready?').audio; print(*sys.modules)"
    assert "numpy.ma" not in subprocess.check_output([sys.executable, "-c", code]).decode().split()


def test_ssml_changes_the_pitch_and_volume_of_its_own_words(toy):
    def spoken(attribute):
        text = f"<speak>See my <prosody {attribute}>law</prosody> lie low.</speak>"
        return toy.say(text, loudness=-20)  # The ceiling leaves room for a louder word.

    usual, higher = spoken('pitch="+0st"'), spoken('pitch="+4st"')
    assert heard(higher, 2)[1] - heard(usual, 2)[1] == pytest.approx(4, abs=0.4)
    assert heard(higher, 4)[1] == pytest.approx(heard(usual, 4)[1], abs=0.2)
    for volume, least, most in (("-6dB", -6.5, -5.5), ("+6dB", 2, 6.5), ("silent", -200, -30)):
        changed = spoken(f'volume="{volume}"')
        with np.errstate(divide="ignore"):
            contrast = [heard(each, 2)[2] - heard(each, 4)[2] for each in (changed, usual)]
        assert least < contrast[0] - contrast[1] < most


def test_yes_no_questions_rise_in_a_voice_that_recorded_none(toy):
    for text in sentences(10, seed=11):
        pitch = toy.say(text[:-1] + "?").passages[0].pitch[1]
        assert 12 * np.log2(np.median(pitch[-8:]) / np.median(pitch)) > 2


def test_pauses_grow_with_what_came_before_and_after_paragraphs_and_headings(toy):
    long = "See my lamb lie low may me pay my law"
    assert pauses(toy.say("Low, see."))[0] < pauses(toy.say(f"{long}, see."))[-1] - 0.05
    short, after_long, paragraph, heading = (
        pauses(toy.say(text))[-1]
        for text in ("Low. See.", f"{long}. See.", f"{long}.\n\nSee.", f"# {long}\n\nSee.")
    )
    assert short + 0.03 < after_long < paragraph - 0.2 < heading - 0.4


@pytest.mark.parametrize("gap", [0.3, 2])
def test_gap_sets_the_pause_between_sentences(toy, gap):
    speech = toy.say("Low. See my lamb lie low may me pay. Law.", gap=gap, rate=1.5)
    assert [pauses(speech)[n] for n in (0, -1)] == pytest.approx([gap, gap], abs=0.02)


@pytest.mark.parametrize(
    "option", [{"gap": -1}, {"pitch": 13}, {"loudness": 0}, {"loudness": "loud"}, {"pitch": np.nan}]
)
def test_options_out_of_range_are_refused(toy, option):
    with pytest.raises(AvttsError, match=next(iter(option))):
        toy.say("See.", **option)


def test_breaths_are_found_but_not_clicks_or_hum():
    chance = np.random.default_rng(0)

    class Pauses:
        sample_rate = RATE

        def __init__(self, noise):
            self.samples = chance.normal(0, 1e-4, (6, RATE)).astype(np.float32)
            self.samples[:, RATE // 2 : RATE // 2 + len(noise)] += noise

        def sound(self, start, stop):
            return self.samples.ravel()[start:stop]

    breath = np.convolve(chance.normal(0, 0.001, RATE // 4), np.ones(3))
    clicks, hum = 0.05 * (np.arange(RATE // 4) % 300 == 0), 0.01 * np.sin(np.arange(RATE // 4) / 9)
    starts = np.arange(6) * RATE
    found = [
        len(find_breaths(Pauses(each), starts, starts + RATE)) for each in (breath, clicks, hum)
    ]
    assert found == [5, 0, 0]


def test_the_speaker_breathes_in_a_long_pause_but_not_at_the_end_or_in_a_break(toy):
    breaths = np.random.default_rng(0).normal(0, 0.003, (2, RATE // 3)).astype(np.float32)
    breathing = Voice(toy.stored, replace(toy.index, breaths=breaths))

    def added(text, **options):
        ours, plain = breathing.say(text, **options), toy.say(text, **options)
        return np.flatnonzero(ours.audio != plain.audio) / RATE, ours.words

    times, words = added("See me.\n\nLie low.")
    assert words[1].end + 0.1 < times[0] < times[-1] < words[2].start - 0.1
    assert not len(added('<speak>See me.<break time="2s"/>Lie low.</speak>')[0])
    assert not len(added("See me.\n\nLie low.", method="paper")[0])


def test_the_meter_of_intonation_tells_the_same_tune_from_another(toy):
    def tune(*pitches):
        words = zip(["law", "lie", "low", "may", "see"], pitches, strict=True)
        return toy.say(
            "<speak>"
            + " ".join(f'<prosody pitch="{p:+}st">{w}</prosody>' for w, p in words)
            + "</speak>"
        )

    up, down = tune(-6, -3, 0, 3, 6), tune(6, 3, 0, -3, -6)
    assert measure_intonation([up], [up]).correlation == pytest.approx(1)
    assert measure_intonation([up], [down]).correlation < 0
