"""Synchrony, read from numbered frames in decoded files."""

from fractions import Fraction

import av
import numpy as np
import pytest
from scipy.signal import correlate

import avtts.face.renderer
from avtts.face.frame_plan import plan_frames
from avtts.selection.weights import preset_weights
from tests.toy_voice import RATE, sentences, with_frames

MORPH = 1 << 15
JOIN_FREELY = preset_weights()._replace(
    retime=0, **{name: 0 for name in preset_weights()._fields if name.startswith("join")}
)


class NumberedFace:
    """Draws the stored frame's number as 16 stripes, of which the last marks a morph."""

    def __init__(self, pictures, zoom):
        self.size, self.pose = pictures.size, (8, 64 + 4j)

    def drawings(self, numbers, mixtures, *_):
        return map(self.draw, mixtures)

    def draw(self, shots):
        bits = (shots[0][0] | MORPH * (len(shots) > 1)) >> np.arange(16) & 1
        picture = np.full((24, 128), 128, np.uint8)
        picture[:16] = (16 + 200 * bits).repeat(8)
        return picture


def planned(passage):
    return plan_frames(passage.timeline.media.pictures, passage.timeline)


def decoded(path):
    with av.open(path) as file:
        frames = [(f.time, f.to_ndarray()[8, 4::8] > 116) for f in file.decode(video=0)]
    with av.open(path) as file:
        sound = list(file.decode(audio=0))
    times, bits = map(np.array, zip(*frames, strict=True))
    samples = np.concatenate([frame.to_ndarray()[0] for frame in sound])
    return times - sound[0].time, bits @ (1 << np.arange(16)), samples


@pytest.mark.parametrize("fps", [Fraction(25), Fraction(30000, 1001)])
def test_video_leads_by_up_to_one_frame_over_thousands_of_joins(toy, fps, tmp_path, monkeypatch):
    monkeypatch.setattr(avtts.face.renderer, "FrameRenderer", NumberedFace)
    voice = with_frames(toy, fps)
    speech = voice.say(" ".join(sentences(100, seed=3, words=9)), weights=JOIN_FREELY)
    speech.save(tmp_path / "out.mp4")
    times, numbers, samples = decoded(tmp_path / "out.mp4")
    assert len(speech.units) > 2000
    assert len(times) == round(speech.duration * fps)

    # The decoded sound is where the units say, to the sample, at the start and at the very end.
    for at in (0, len(speech.audio) - 3 * RATE):
        heard, made = (sound[at : at + 3 * RATE] for sound in (samples, speech.audio))
        assert correlate(heard, made).argmax() == len(made) - 1

    units = np.array(
        [(voice.media.starts[int(u.recording[4:])] / RATE, *u[1:]) for u in speech.units]
    )
    origin, source_start, source_end, start, end = units[units[:, 3].searchsorted(times) - 1].T
    sounding = origin + source_start + (times - start) * (source_end - source_start) / (end - start)
    phones = np.array([phone.phone for phone in speech.phones])
    phone = phones[np.searchsorted([p.start for p in speech.phones], times, "right") - 1]
    at_join = np.minimum(times - start, end - times) < 0.04
    assert (numbers[~at_join & (phone != "SIL")] < MORPH).all()
    plain = (numbers < MORPH) & (phone != "SIL") & ~at_join
    lead = voice.media.pictures.times[numbers[plain]] / RATE - sounding[plain]
    assert plain.sum() > 500
    slack = 0.006  # A glide moves the sound within a unit by less than a period.
    assert -slack < lead.min() < 0.005
    assert 1 / fps - 0.005 < lead.max() < 1 / fps + slack


@pytest.mark.parametrize("fps", [Fraction(25), Fraction(30000, 1001)])
def test_video_leads_by_up_to_one_frame_with_the_default_settings(toy, fps, tmp_path, monkeypatch):
    """Retimed units do not play evenly, so the timeline says which sound goes with each frame."""
    monkeypatch.setattr(avtts.face.renderer, "FrameRenderer", NumberedFace)
    voice = with_frames(toy, fps)
    speech = voice.say(" ".join(sentences(40, seed=3, words=9)))
    speech.save(tmp_path / "out.mp4")
    times, numbers, samples = decoded(tmp_path / "out.mp4")
    made = speech.audio[-3 * RATE :]
    assert (
        correlate(samples[len(speech.audio) - len(made) :][: len(made)], made).argmax()
        == len(made) - 1
    )

    leads, retimed = [], 0
    for passage in speech.passages:
        timeline = passage.timeline
        shown = slice(timeline.clock.frame, timeline.end.frame)
        at = (times[shown] - float(timeline.clock.frame / fps)) * RATE
        starts, ends = timeline.map.output[timeline.map.ends]
        retimed += np.sum(
            np.abs(np.diff(timeline.map.source[timeline.map.ends], axis=0) / (ends - starts) - 1)
            > 0.04
        )
        phones = timeline.phone_numbers[timeline.phone_bounds[1:-1].searchsorted(at, "right")]
        plain = (np.abs(at[:, None] - starts).min(axis=1) > 0.04 * RATE) & (phones > 0)
        plain &= numbers[shown] < MORPH
        plain[plain] = voice.media.pictures.opening[numbers[shown][plain]] > 0  # Closures are held.
        sounding = np.interp(at[plain], timeline.map.output, timeline.map.source)
        leads += list((voice.media.pictures.times[numbers[shown][plain]] - sounding) / RATE)
    assert retimed > 20
    assert len(leads) > 500
    assert -0.001 < min(leads) < max(leads) < 1 / fps + 0.001


def test_a_frame_is_the_first_at_or_after_its_sound(toy):
    voice = with_frames(toy, 25)
    for passage in voice.say(" ".join(sentences(30, seed=4)), weights=JOIN_FREELY).passages:
        shots, timeline = planned(passage), passage.timeline
        times = np.arange(passage.timeline.frame_count) * RATE / 25
        starts = timeline.map.output[timeline.map.ends[0]]
        clear = np.abs(times[:, None] - starts).min(axis=1) > 0.04 * RATE
        clear &= (times > timeline.phone_bounds[1]) & (times < timeline.phone_bounds[-2])
        sounding = np.interp(times, timeline.map.output, timeline.map.source)
        lead = (voice.media.pictures.times[shots.frames[:, 0]] - sounding)[clear]
        assert ((lead >= 0) & (lead <= RATE / 25)).all()


@pytest.mark.parametrize("fps", [Fraction(25), Fraction(30000, 1001)])
@pytest.mark.parametrize("options", [{"method": "paper"}, {"preset": "best-video"}])
def test_units_at_their_own_speed_are_placed_for_a_small_lead(toy, fps, options):
    voice, leads = with_frames(toy, fps), []
    frames = voice.media.pictures.times
    for text in sentences(30, seed=5):
        text = text.replace(" ", ", ", 1)
        speech = voice.say(text, **options)
        timeline = speech.passages[0].timeline
        times = np.arange(*timeline.phone_bounds[[0, -1]], float(RATE / fps))
        times = times[
            timeline.phone_numbers[timeline.phone_bounds.searchsorted(times, "right") - 1] > 0
        ]
        sounding = np.interp(times, timeline.map.output, timeline.map.source)
        leads += list((frames[frames.searchsorted(sounding)] - sounding) * float(fps / RATE))
        pause = speech.words[1].start - speech.words[0].end
        plain = toy.say(text, **options).words
        assert -0.5 / fps - 0.001 < pause - (plain[1].start - plain[0].end) < 1 / fps + 0.001
    assert np.mean(leads) < 0.3  # By chance it is half a frame.


@pytest.mark.parametrize("rate", [0.5, 1, 2])
def test_the_lips_shut_on_every_p_and_m_and_rest_in_pauses(toy, rate):
    voice = with_frames(toy, 25)
    pictures = voice.media.pictures
    for text in sentences(30, seed=6):
        (passage,) = voice.say(text.replace(" ", ", ", 1), rate=rate).passages
        shots, times = planned(passage), np.arange(passage.timeline.frame_count) / 25
        shut = (pictures.opening[shots.frames[:, 0]] == 0) & (shots.shares == 0)
        far = np.ones(len(times), bool)
        for phone in passage.timeline.phones():
            if phone.phone in ("P", "M"):
                assert shut[(times > phone.start - 0.04) & (times < phone.end + 0.04)].any()
            if phone.phone != "SIL":
                far &= (times < phone.start - 0.2) | (times > phone.end + 0.2)
        assert far[[0, -1]].all()
        assert (shots.frames[far, 0] == pictures.rest).all()
        assert not shots.shares[far].any()


def test_slow_speech_morphs_frames_and_does_not_repeat_them(toy):
    (passage,) = with_frames(toy, 25).say("Say low, see lie.", rate=0.5).passages
    mixtures = list(planned(passage).mixtures())
    for word in passage.timeline.words():
        frames = mixtures[int(word.start * 25) + 1 : int(word.end * 25)]
        assert len({tuple(frame) for frame in frames}) == len(frames) > 5
