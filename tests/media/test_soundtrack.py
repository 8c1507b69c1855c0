"""A sound goes under a video unchanged and unshifted, and the pictures stay as they are."""

from fractions import Fraction

import av
import numpy as np
import pytest

from avtts.errors import UnusableRecording
from avtts.media.decode_sound import read_sound
from avtts.media.encode import Encoder
from avtts.media.formats import FORMATS, Screen
from avtts.media.soundtrack import lay_sound, read_soundtrack

LOSSLESS = FORMATS["mp4"]._replace(sound_codec="flac")


def film(path, format):
    frames = [np.full((48, 32), 20 + 8 * number, np.uint8) for number in range(25)]
    with Encoder(path, format, 16000, Screen(32, 32, Fraction(25))) as encoder:
        encoder.write(np.zeros(0, np.float32), frames)
    return path


def noise(path, codec, rate, channels):
    samples = np.random.default_rng(0).normal(0, 0.1, (rate + 7, channels)).astype(np.float32)
    with av.open(str(path), "w") as file:
        stream = file.add_stream(codec, rate, layout=f"{channels}c")
        frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), "flt", f"{channels}c")
        frame.sample_rate = rate
        file.mux(stream.encode(frame) + stream.encode())
    return path


def decoded(path):
    sound = read_soundtrack(path)
    return sound.sample_rate, np.hstack([samples for _, samples in sound.blocks])


def pictures(path):
    with av.open(str(path)) as file:
        return [(frame.time, frame.to_ndarray().tobytes()) for frame in file.decode(video=0)]


@pytest.mark.parametrize(
    ("name", "codec", "rate", "channels", "tolerance"),
    [
        ("a.wav", "pcm_u8", 8000, 1, 0),
        ("a.wav", "pcm_s16le", 22050, 2, 0),
        ("a.wav", "pcm_s24le", 96000, 6, 0),
        ("a.flac", "flac", 11025, 3, 0),
        ("a.wav", "pcm_f32le", 44100, 1, 2**-23),
        ("a.mp3", "libmp3lame", 44100, 2, 2**-23),
        ("a.m4a", "aac", 48000, 1, 2**-23),
    ],
)
def test_an_mp4_keeps_every_sample(tmp_path, name, codec, rate, channels, tolerance):
    source, video = noise(tmp_path / name, codec, rate, channels), tmp_path / "out.mp4"
    lay_sound(film(tmp_path / "mute", LOSSLESS), read_soundtrack(source), video, LOSSLESS, "")
    assert decoded(video)[0] == rate
    np.testing.assert_allclose(decoded(video)[1], decoded(source)[1], rtol=0, atol=tolerance)
    with av.open(str(video)) as file:
        assert next(file.decode(audio=0)).time == 0


@pytest.mark.parametrize(("kind", "channels"), [("mp4", 1), ("webm", 1), ("webm", 2), ("webm", 4)])
def test_lossy_sound_is_not_shifted_and_pictures_are_copied(tmp_path, kind, channels):
    source, video = noise(tmp_path / "a.wav", "pcm_s16le", 22050, channels), tmp_path / "out"
    mute = film(tmp_path / "mute", FORMATS[kind])
    lay_sound(mute, read_soundtrack(source), video, FORMATS[kind], "")
    heard, given = read_sound(video, 8000)[:8000], read_sound(source, 8000)[100:7900]
    assert np.correlate(heard, given).argmax() == 100
    assert len(decoded(video)[1]) == channels
    assert [frame for _, frame in pictures(video)] == [frame for _, frame in pictures(mute)]
    with av.open(str(video)) as file:
        assert next(file.decode(audio=0)).time == pytest.approx(pictures(video)[0][0], abs=0.001)


def test_too_many_channels_are_refused(tmp_path):
    with pytest.raises(UnusableRecording, match="16 channels"):
        read_soundtrack(noise(tmp_path / "a.wav", "pcm_s16le", 8000, 16))
