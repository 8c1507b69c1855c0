import gc

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from avtts.errors import UnusableRecording
from avtts.media.decode_sound import (
    free_resamplers,
    read_segments,
    read_sound,
    resample,
    stream_sound,
)
from avtts.media.probe import probe
from tests.corpus.making import RATE, write

TIME = np.arange(9 * RATE) / RATE
SWEEP = (0.3 * np.sin(2 * np.pi * (200 * TIME + 100 * TIME**2))).astype(np.float32)
SHORT = SWEEP[: 2 * RATE]


def lag(samples, wanted):
    """By how many samples `samples` is late."""
    size = 4 * len(wanted)
    spectrum = np.fft.rfft(samples, size) * np.fft.rfft(wanted, size).conj()
    return (int(np.fft.irfft(spectrum).argmax()) + size // 2) % size - size // 2


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    path = write(tmp_path_factory.mktemp("sweep") / "sweep.flac", SWEEP, "flac", 44100)
    return path, read_sound(path, RATE)


@pytest.mark.parametrize(
    ("codec", "rate", "gains", "level"),
    [
        ("pcm_u8", 8000, (1,), 1),
        ("pcm_s16le", 22050, (0, 1), 0.5),
        ("pcm_s24le", 96000, (1, 1), 1),
        ("pcm_f32le", 48000, (1, -1), 1),
        ("pcm_f64le", 16000, (0.01,), 0.01),
    ],
)
def test_every_kind_of_sample_gives_the_same_sound(tmp_path, codec, rate, gains, level):
    samples = read_sound(write(tmp_path / "a.wav", SHORT, codec, rate, gains=gains), RATE)
    assert samples.dtype == np.float32
    assert len(samples) == pytest.approx(len(SHORT), abs=2)
    assert samples[100:30000] / level == pytest.approx(SHORT[100:30000], abs=0.015)


@pytest.mark.parametrize(
    ("name", "sound", "video"),
    [("a.mp4", "aac", "h264"), ("a.mkv", "flac", "h264"), ("a.webm", "libopus", "libvpx")],
)
def test_the_sound_starts_at_its_own_timestamp(tmp_path, name, sound, video):
    path = write(tmp_path / name, SHORT, sound, 48000, video=video, delay=0.2)
    late = lag(read_sound(path, RATE), SHORT) / RATE
    assert probe(path).sound_start + late == pytest.approx(0.2, abs=0.002)
    assert probe(path).size == (64, 48)


def test_a_dropout_does_not_shift_what_follows(tmp_path):
    samples = read_sound(write(tmp_path / "a.mkv", SHORT, hole=(0.5, 0.8)), RATE)
    assert not samples[8100:12700].any()
    assert lag(samples[RATE:], SHORT[RATE:]) == 0


def test_a_browser_recording_has_a_duration(tmp_path):
    options = {"format": "webm", "options": {"live": "1"}}
    path = write(tmp_path / "a.mp4", SHORT, "libopus", 48000, video="libvpx", **options)
    assert probe(path).duration == pytest.approx(2, abs=0.1)


@given(st.lists(st.tuples(st.floats(0, 10), st.floats(0, 5)), max_size=4))
def test_stretches_are_slices_of_the_whole(sweep, spans):
    path, whole = sweep
    times = sorted((start, start + length) for start, length in spans)
    for (start, end), part in zip(times, read_segments(path, RATE, times), strict=True):
        assert np.array_equal(part, whole[round(start * RATE) : round(end * RATE)])


def test_a_part_is_a_slice_and_comes_in_blocks(sweep):
    path, whole = sweep
    assert np.array_equal(read_sound(path, RATE, 4.5, 8.5), whole[72000:136000])
    assert max(map(len, stream_sound(path, RATE))) < 5 * RATE


def test_resampling_has_no_delay():
    assert lag(resample(resample(SHORT, RATE, 44100), 44100, RATE), SHORT) == 0


def test_samples_that_are_no_numbers_become_silence(tmp_path):
    broken = np.where(np.arange(len(SHORT)) == 99, np.nan, SHORT)
    assert np.isfinite(read_sound(write(tmp_path / "a.wav", broken, "pcm_f32le"), 8000)).all()


@pytest.mark.parametrize("content", [b"", b"not a recording" * 99])
def test_a_damaged_file_is_named(tmp_path, content):
    (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(UnusableRecording, match=r"a\.mp4 cannot be read"):
        read_sound(tmp_path / "a.mp4", RATE)


def test_a_silent_video_has_no_sound(tmp_path):
    path = write(tmp_path / "a.mp4", None, video="h264", seconds=1)
    assert probe(path).sample_rate is None
    with pytest.raises(UnusableRecording, match="has no sound"):
        read_sound(path, RATE)


@pytest.mark.parametrize("first_track", [b"apac", b"mp4a"])
def test_a_first_track_that_cannot_be_decoded_gives_way_to_the_second(tmp_path, first_track):
    """Phones put spatial sound, in a codec of their own, beside ordinary sound."""
    path = tmp_path / "a.mov"
    tone = (np.sin(np.arange(RATE) / 10) * 9000).astype(np.int16)
    with av.open(str(path), "w") as file:
        tracks = [file.add_stream(c, RATE, layout="mono") for c in ("pcm_alaw", "pcm_s16le")]
        for track in tracks:
            frame = av.AudioFrame.from_ndarray(tone[None], layout="mono")
            frame.sample_rate, frame.pts = RATE, 0
            file.mux(track.encode(frame))
    path.write_bytes(path.read_bytes().replace(b"alaw", first_track))
    assert probe(path).sample_rate == RATE
    assert (read_sound(path, RATE) == tone / 32768).all()


def test_spent_resamplers_are_freed_though_one_ran_inside_another(sweep):
    def graphs():
        return sum(type(each) is av.filter.Graph for each in gc.get_objects())

    gc.collect()
    before = graphs()
    for _ in range(3):
        for part in read_segments(sweep[0], RATE, [(0, 1)]):
            resample(part, RATE, 8000)
        free_resamplers()
    assert graphs() <= before + 1  # The collector may have aged one meanwhile.
