from fractions import Fraction

import av
import cv2
import numpy as np

from avtts.media.encode import Encoder
from avtts.media.formats import FINE_MP4, FORMATS, Screen


def test_the_fine_format_keeps_more_of_a_small_part_that_moves(tmp_path):
    chance, mouth = np.random.default_rng(0), np.s_[64:96, 48:80]
    frames = np.full((25, 192, 128), 128, np.uint8)
    for frame in frames:
        frame[mouth] = cv2.blur(chance.integers(16, 236, (32, 32), np.uint8), (3, 3))

    def error(format):
        with Encoder(tmp_path / "a.mp4", format, 16000, Screen(128, 128, Fraction(25))) as encoder:
            encoder.write(np.zeros(16000, np.float32), frames)
        with av.open(tmp_path / "a.mp4") as file:
            decoded = np.array([frame.to_ndarray() for frame in file.decode(video=0)], float)
        return (decoded - frames)[:, *mouth].std()

    assert error(FINE_MP4) < 0.7 * error(FORMATS["mp4"])
