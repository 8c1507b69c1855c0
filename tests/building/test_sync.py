"""The delay of the sound is found, corrected and reported."""

from itertools import pairwise
from unittest.mock import patch

import av
import numpy as np
import pytest

from avtts import AvttsError, build_voice
from avtts.building import mouths, signals
from avtts.building.check import check_corpus
from avtts.building.corrections import describe_delays
from avtts.building.sync import DELAYS, LipFit, estimate_delays
from avtts.corpus.find import find_corpus
from avtts.media.decode_sound import read_sound
from avtts.store.voice import open_voice
from tests.corpus.making import RATE, write
from tests.picture_clips import grid_images, write_clip

CASES = {
    "early": np.full(60, -0.2),
    "late": np.full(60, 0.3),
    "drift": np.linspace(0, 0.3, 60),
    "two sittings": np.repeat([0, 0.15], 30),
    "mixed sittings": np.tile([0, 0.2, 0.2], 20),
}


def fits_for(delays, strength=0.65):
    """As real ones are: each peak is some 20 ms out, and has rivals a syllable away."""
    random = np.random.default_rng(1)
    offsets = DELAYS - (delays + random.normal(0, 0.02, len(delays)))[:, None]
    curves = strength * np.cos(offsets * 2 * np.pi / 0.27) * np.exp(-((offsets / 0.25) ** 2))
    return [LipFit(curve + random.normal(0, 0.02, len(DELAYS)), 1.5) for curve in curves]


@pytest.mark.parametrize("case", CASES)
def test_delays_are_found_to_within_a_frame(case):
    wrong = abs(estimate_delays(fits_for(CASES[case])) - CASES[case]) >= 0.04
    assert wrong.sum() <= (case == "mixed sittings")  # There each clip stands alone.


def test_a_sitting_in_step_is_left_as_it_is_despite_a_stray_clip():
    delays = np.repeat([0.01, 0.28, 0.01, 0.2], [15, 1, 14, 30])
    assert not estimate_delays(fits_for(delays))[:30].any()


def test_lips_that_fit_at_no_delay_have_none():
    assert np.isnan(estimate_delays(fits_for(np.zeros(20), strength=0.1))).all()


def test_each_sitting_is_reported():
    assert describe_delays("aabcdddd", [0, 0, -0.1, -0.1, 0.3, 0.26, 0.23, 0.2]) == [
        "The sound is 100 ms ahead of the picture in b and 1 more",
        "The sound drifts from 300 ms behind to 200 ms behind the picture in d",
    ]


@pytest.fixture(scope="module")
def clips(shared):
    return find_corpus(shared / "data/grid/clips").recordings[3::300]


def remade(folder, clips, delay=0.0, pictures=None):
    """Silent videos, each with its sound `delay` seconds late in a file beside it."""
    for clip in clips:
        samples = np.roll(read_sound(clip.sound, RATE), round(delay * RATE))
        sound = write(folder / f"{clip.name}.wav", samples)
        sound.with_suffix(".txt").write_text(clip.text)
        if pictures:
            write_clip(sound.with_suffix(".mp4"), pictures(clip.name))
            continue
        with av.open(clip.pictures) as source, av.open(sound.with_suffix(".mp4"), "w") as file:
            stream = file.add_stream_from_template(source.streams.video[0])
            for packet in source.demux(video=0):
                if packet.size:
                    packet.stream = stream
                    file.mux(packet)
    return folder


def lips_in_speech(voice):
    """The opening of the lips at each 10 ms of each utterance's speech, from its first phone."""
    media, tracks = open_voice(voice).media, []
    for number in range(len(media)):
        start = media.starts[number] / media.sample_rate + media.utterance(number)[1].bounds[2]
        times = (start + np.arange(0, 1, 0.01)) * media.sample_rate
        tracks.append(np.interp(times, media.pictures.times, media.pictures.opening))
    return np.concatenate(tracks)


def test_a_build_puts_late_sound_back_with_its_picture(clips, tmp_path):
    def built(corpus, **options):
        return build_voice(corpus, tmp_path / "voice", jobs=1, **options)

    clean = built(remade(tmp_path / "clean", clips))
    assert clean.corrections == ()
    wanted = lips_in_speech(clean)

    def lag(voice):
        found = lips_in_speech(voice)
        return 0.01 * min(range(-30, 31), key=lambda n: abs(np.roll(found, n) - wanted).mean())

    with patch.object(mouths, "track_frames", wraps=mouths.track_frames) as tracking:
        slightly = built(remade(tmp_path / "slightly", clips, 0.08))
    assert tracking.call_count == slightly.recordings  # None was tracked twice.
    assert abs(lag(slightly)) <= 0.03
    media = open_voice(slightly).media
    assert (np.diff(media.pictures.times) > 0).all()
    owners = media.starts.searchsorted(media.pictures.times, "right") - 1
    assert np.bincount(owners).tolist() == np.diff(media.pictures.first_frames).tolist()

    late = remade(tmp_path / "late", clips, 0.2)
    voice = built(late)
    assert abs(lag(voice)) <= 0.03
    for (sentence,) in (voice.corrections, check_corpus(late).corrections):
        assert "ms behind the picture" in sentence
        assert 170 <= int(sentence.split()[3]) <= 230
    assert lag(built(late, sound_delay=0)) == pytest.approx(0.2, abs=0.02)
    with pytest.raises(AvttsError, match="sound delay must be"):
        built(late, sound_delay=float("nan"))


def test_most_of_a_long_take_is_tracked_only_near_its_speech(clips, tmp_path, monkeypatch):
    def tracked():
        """The seconds of pictures before and after each utterance's speech, and its lips."""
        voice = build_voice(corpus, tmp_path / "voice", jobs=1)
        media, margins = open_voice(voice).media, []
        for number, frames in enumerate(pairwise(media.pictures.first_frames)):
            times = media.pictures.times[slice(*frames)] - media.starts[number]
            speech = media.utterance(number)[1].bounds[[1, -2]]
            margins.append((times[[0, -1]] / media.sample_rate - speech) * [-1, 1])
        return np.array(margins), lips_in_speech(voice)

    corpus = remade(tmp_path / "clips", clips)
    whole, lips = tracked()
    monkeypatch.setattr(signals, "WHOLE_SECONDS", 0)
    near, same_lips = tracked()
    assert whole.max() > 0.5
    assert near == pytest.approx(np.minimum(whole, signals.SHOWN_PAUSE), abs=0.045)
    assert abs(lips - same_lips).mean() < 0.05 * np.ptp(lips)


def test_a_photo_with_speech_is_refused(shared, clips, tmp_path):
    corpus = remade(
        tmp_path / "a", clips[:1], 0, lambda name: grid_images(shared, name, 30, 31) * 75
    )
    with pytest.raises(AvttsError, match=r"lips do not move.*--face"):
        build_voice(corpus, tmp_path / "voice", jobs=1)
    found = check_corpus(corpus)
    assert found.mostly_unusable
    assert "--face" in found.problems[0].reason
