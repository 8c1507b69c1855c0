import av
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from avtts.media.colour import to_rgb, to_yuv
from avtts.media.frames import Frame, scaling


@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_colours_are_ffmpegs_bt709_and_come_back(colour):
    rgb = np.full((6, 8, 3), colour, np.uint8)
    ffmpeg = av.VideoFrame.from_ndarray(rgb).reformat(
        format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG", threads=1
    )
    assert abs(to_yuv(rgb).astype(int) - ffmpeg.to_ndarray()).max() <= 1
    assert abs(to_rgb(to_yuv(rgb)).astype(int) - rgb).max() <= 2


def test_a_crop_that_shrinks_averages_fine_stripes_away():
    stripes = np.zeros((120, 120, 3), np.uint8)
    stripes[:, ::3] = 255
    luma = Frame.from_rgb(stripes).crop(scaling(3, 3), (40, 40))[:40]
    assert abs(luma.astype(int) - (16 + 219 / 3)).max() <= 1
