import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from avtts import AvttsError, Voice
from avtts.face.renderer import FrameRenderer
from avtts.lab.evaluation.agreement import measure_agreement, natural_agreement
from avtts.lab.evaluation.holdout import hold_out
from avtts.lab.evaluation.lips import lip_targets, measure_lips, score_lips
from avtts.lab.evaluation.synchrony import measure_lag
from avtts.lab.evaluation.takes import read_take
from avtts.lab.evaluation.tracks import SOUND_RATE, LipTrack, planned_lips, track_file, track_lips
from avtts.media.encode import Encoder
from avtts.media.formats import FORMATS, Screen
from avtts.timing import TimedPhone
from tests.small_builds import TINY_VOICE
from tests.toy_voice import with_frames

PHONES = ["SIL", "B", "AY1", "M", "EY1", "P", "EH1", "S", "AW1", "SIL"]
WIDTHS = [0, 0, 0.16, 0, 0.12, 0, 0.14, 0.04, 0.18, 0]


def ideal(lengths=(0.12, 0.2) * 4, widths=WIDTHS):
    """A mouth that reaches each phone's opening at its middle, and is as loud as it is open."""
    bounds = np.cumsum([0, 0.5, *lengths, 0.5])
    phones = [TimedPhone(p, "", *span) for p, span in zip(PHONES, pairwise(bounds), strict=True)]
    middles = (bounds[1:] + bounds[:-1]) / 2
    middles[-1] = bounds[-2] + 0.1
    times, moments = (np.arange(0, bounds[-1], 1 / rate) for rate in (25, SOUND_RATE))
    loudness = 10 ** (8 * np.interp(moments, middles, widths) - 2)
    sound = (loudness * np.sin(2 * np.pi * 1000 * moments)).astype(np.float32)
    return LipTrack(times, np.interp(times, middles, widths), phones, sound)


GOOD = ideal()
UNEVEN = ideal((0.3, 0.15, 0.1, 0.35, 0.2, 0.12, 0.2, 0.3))
RESTING = (GOOD.times < 0.29) | (GOOD.times > 1.99)
FLICKER = np.arange(len(GOOD.times)) % 2


@pytest.mark.parametrize(
    ("opening", "missed"),
    [
        (GOOD.opening, []),
        (np.where(RESTING, 0, GOOD.opening + 0.03), ["closure"]),
        (GOOD.opening * 0.1, ["vowel_opening", "opening"]),
        (GOOD.opening * 0.6, ["opening"]),
        (GOOD.opening + 0.025 * RESTING, ["rest_shut"]),
        (GOOD.opening + 0.015 * RESTING * FLICKER, ["rest_still"]),
        (
            np.where(GOOD.opening < 0.02, np.nan, GOOD.opening),
            ["closure", "rest_shut", "rest_still"],
        ),
    ],
)
def test_each_lip_target_can_fail(opening, missed):
    assert score_lips([replace(GOOD, opening=opening)]).missed == missed


@pytest.mark.parametrize(("frame", "closure"), [(1, 0), (2, 1), (5, 1), (6, 0)])
def test_closure_counts_the_frames_that_enclose_the_phone(frame, closure):
    opening = np.where(np.arange(10) == frame, 0.0, 0.1)
    track = LipTrack(np.arange(10) / 25, opening, [TimedPhone("M", "PP", 0.11, 0.2)], GOOD.sound)
    lips = score_lips([track])
    assert lips.closure == closure
    assert math.isnan(lips.vowel_opening)


def test_acceleration_is_in_seconds_and_finds_jitter():
    assert score_lips([replace(GOOD, opening=GOOD.times**2)]).acceleration == pytest.approx(2)
    jerky = replace(GOOD, opening=GOOD.opening + 0.03 * FLICKER)
    assert score_lips([jerky]).acceleration > 1.25 * score_lips([GOOD]).acceleration


def test_agreement_ignores_timing_but_not_shape():
    assert measure_agreement([UNEVEN], [GOOD]) > 0.9
    paused = replace(UNEVEN, phones=[p for p in UNEVEN.phones if p.phone != "M"])
    assert measure_agreement([paused], [GOOD]) > 0.9
    assert measure_agreement([ideal(widths=np.roll(WIDTHS, 1))], [GOOD]) < 0
    assert measure_agreement([replace(GOOD, opening=GOOD.opening * 0)], [GOOD]) == 0


def test_the_speaker_agrees_with_other_takes_only_if_they_are_alike(toy):
    voice = with_frames(toy, 25)
    pictures, held = voice.media.pictures, hold_out(toy.stored)
    pictures.tracked = np.ones(len(pictures.times), bool)
    held = replace(held, voice=voice, takes=[read_take(voice.media, t.number) for t in held.takes])
    phones = voice.index.features[(voice.index.bounds.searchsorted(pictures.times) - 1) // 2, 0]
    pictures.opening = phones / 200
    assert natural_agreement(held) > 0.7
    pictures.opening = np.random.default_rng(0).uniform(0, 0.2, len(phones))
    assert abs(natural_agreement(held)) < 0.2


@pytest.mark.parametrize("delay", [-0.09, 0, 0.014, 0.12])
def test_a_shifted_sound_gives_that_lag(delay):
    shifted = replace(UNEVEN, sound=np.roll(UNEVEN.sound, round(delay * SOUND_RATE)))
    assert measure_lag([shifted]) == pytest.approx(delay, abs=0.004)


def test_a_steady_rhythm_leaves_the_lag_in_doubt():
    assert math.isnan(measure_lag([replace(GOOD, sound=np.roll(GOOD.sound, 2560))]))


def test_a_still_mouth_or_silence_has_no_lag():
    assert math.isnan(measure_lag([replace(GOOD, opening=GOOD.opening * 0)]))
    assert math.isnan(measure_lag([replace(GOOD, sound=GOOD.sound * 0)]))


@pytest.fixture(scope="module")
def take():
    media = Voice.load(TINY_VOICE).media
    takes = (read_take(media, number) for number in range(len(media)))
    return next(take for take in takes if score_lips([planned_lips(take)]).closure == 1)


def film(path, take, pictures, sound):
    screen = Screen(*take.media.pictures.size, take.media.pictures.fps)
    with Encoder(path, FORMATS["mp4"], take.sample_rate, screen) as encoder:
        encoder.write(sound, pictures)
    return path


def drawn(take, frames):
    face = FrameRenderer(take.media.pictures)
    return (face.draw(number, [(frame, 1.0)]) for number, frame in enumerate(frames))


def test_a_written_take_keeps_its_lips_and_shows_a_late_sound(take, tmp_path):
    written = track_lips(take)
    assert score_lips([written]).closure == 1
    assert measure_agreement([written], [planned_lips(take)]) > 0.9
    late = np.roll(take.audio, round(0.08 * take.sample_rate))
    path = film(tmp_path / "late.mp4", take, drawn(take, take.stored_frames()), late)
    lag = measure_lag([track_file(path, take.phones)]) - measure_lag([written])
    assert lag == pytest.approx(0.08, abs=0.006)


def test_a_written_open_mouth_fails_closure(take, tmp_path):
    frames = np.full_like(take.stored_frames(), take.media.pictures.opening.argmax())
    lips = lip_targets(film(tmp_path / "a.mp4", take, drawn(take, frames), take.audio), take.phones)
    assert (lips.closure, lips.tracked) == (0, 1)


def test_no_face_is_an_error(take, toy, tmp_path):
    width, height = take.media.pictures.size
    grey = [np.full((height * 3 // 2, width), 128, np.uint8)] * 3
    with pytest.raises(AvttsError, match="No face"):
        lip_targets(film(tmp_path / "grey.mp4", take, grey, take.audio), take.phones)
    with pytest.raises(AvttsError, match="no face"):
        measure_lips([toy.say("Ma.")])
