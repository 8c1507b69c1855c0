from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from avtts.face.matte import foreground, person_matte
from avtts.media.colour import to_rgb, to_yuv

PORTRAIT = Path(__file__).parents[2] / "tools/default_voice/portrait.png"


@pytest.fixture(scope="module")
def portrait():
    return np.asarray(Image.open(PORTRAIT).convert("RGB").resize((512, 512)))


def cut_out(rgb, behind):
    matte = person_matte(rgb)
    opacity = matte[..., None] / 255
    return to_rgb(foreground(to_yuv(rgb), matte)) * opacity + np.array(behind) * (
        1 - opacity
    ), matte


def test_dark_hair_has_no_halo_of_its_bright_wall(portrait):
    shown, matte = cut_out(portrait, (0, 0, 0))
    edge = cv2.morphologyEx((matte > 127).view(np.uint8), cv2.MORPH_GRADIENT, np.ones((9, 9))) > 0
    assert np.percentile(portrait.mean(axis=2)[edge], 90) > 130
    assert np.percentile(shown.mean(axis=2)[edge], 99) < 90
    assert abs(shown - portrait)[150:450, 170:340].mean() < 1.5


def test_a_coloured_wall_leaves_none_of_its_colour(portrait):
    known = cv2.GaussianBlur(person_matte(portrait), None, 1.5)[..., None] / 255
    filmed = (portrait * known + np.array([20, 200, 60]) * (1 - known)).astype(np.uint8)
    shown, matte = cut_out(filmed, (128, 128, 128))
    assert abs(matte / 255 - known[..., 0]).mean() < 0.01
    assert np.percentile(shown[..., 1] - shown[..., 0], 99.9) < 12
