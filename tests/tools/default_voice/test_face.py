from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import pytest

import tools.default_voice
from avtts.analysis import tracking
from avtts.errors import AvttsError
from avtts.media.frames import Frame
from tools.default_voice.background import BLINK_STARTS, background_frames
from tools.default_voice.face import Face
from tools.default_voice.portrait import Portrait
from tools.default_voice.poses import Pose

FOLDER = Path(tools.default_voice.__file__).parent


@pytest.fixture(scope="module")
def portrait():
    return Portrait.load(FOLDER / "portrait.png")


@pytest.fixture(scope="module")
def face(portrait):
    return Face(portrait, Portrait.load(FOLDER / "portrait_teeth.png"))


def landmarks(face, pose):
    return tracking.find_face(Frame.from_yuv(face.draw(pose)))


@pytest.mark.parametrize("opening", [-0.02, 0, 0.05, 0.1, 0.15])
def test_the_tracker_sees_the_opening_that_was_drawn(face, opening):
    seen = tracking.opening(landmarks(face, Pose(opening, jaw=0.7 * abs(opening))))
    assert seen == pytest.approx(max(opening, 0), rel=0.25, abs=0.01)


def test_rounding_narrows_the_mouth(face):
    flat, rounded = (
        np.ptp(landmarks(face, Pose(0.05, 0.04, rounding))[tracking.OUTER_LIP, 0])
        for rounding in (0, 1)
    )
    assert rounded < 0.88 * flat


def test_the_slightest_pose_differs_from_rest_by_no_jump(face):
    assert cv2.absdiff(face.draw(Pose()), face.draw(Pose(1e-4, 1e-4))).max() <= 3


def test_the_background_blinks(portrait):
    before, *_, shut = islice(background_frames(portrait), BLINK_STARTS[0] - 1, BLINK_STARTS[0] + 3)
    (left, top), (right, _) = portrait.points[[tracking.LEFT_EYE, tracking.RIGHT_EYE]].astype(int)
    change = cv2.absdiff(before, shut)[:, left:right]
    assert change[top - 8 : top + 2].mean() > 5 * change[top + 30 : top + 60].mean()


def test_a_picture_with_no_face_is_refused(tmp_path):
    cv2.imwrite(str(tmp_path / "wall.png"), np.full((64, 64, 3), 128, np.uint8))
    with pytest.raises(AvttsError, match="shows no face"):
        Portrait.load(tmp_path / "wall.png")
