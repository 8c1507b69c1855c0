from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from avtts.media import encode
from avtts.media.banded import band_top
from avtts.media.formats import FORMATS, Screen


@pytest.mark.parametrize("shape", [(1920, 1080, 712), (1082, 1918, 1076), (640, 360, 238)])
def test_a_band_that_moves_under_a_slide_decodes_as_it_was_drawn(tmp_path, monkeypatch, shape):
    monkeypatch.setattr(encode, "KEY_SECONDS", 0.8)
    (width, height, still), random = shape, np.random.default_rng(1)
    screen = Screen(width, height, Fraction(25), still_rows=still)
    assert bool(band_top(screen)) == (width > 640)

    def texture():
        coarse = random.integers(30, 220, (height // 6, width // 9), np.uint8)
        return cv2.resize(coarse, (width, height * 3 // 2), interpolation=cv2.INTER_CUBIC)

    slides, face = [texture(), texture()], texture()

    def drawn(number):
        picture = slides[number >= 25].copy()
        picture[still:height, -200:] = face[7 * (30 - number) :][: height - still, :200]
        return picture

    with encode.Encoder(tmp_path / "a.mp4", FORMATS["mp4"], None, screen) as encoder:
        for numbers in range(25), range(25, 30):
            encoder.begin_chapter("A slide")
            encoder.write(np.zeros(0, np.float32), map(drawn, numbers))
    with av.open(str(tmp_path / "a.mp4")) as file:
        file.streams.video[0].codec_context.options = {"err_detect": "explode+bitstream"}
        frames = list(file.decode(video=0))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(30) / 25)
    assert [number for number, frame in enumerate(frames) if frame.key_frame] == [0, 20, 25]
    for number, frame in enumerate(frames):
        error = cv2.absdiff(frame.to_ndarray(), drawn(number))
        assert error[: still - 16].max() <= 12 and error[still:height, -200:].mean() < 2.5
        assert error[height:].max() <= 24
