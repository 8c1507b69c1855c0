"""What is drawn from a photo, as the tracker and the pixels have it."""

from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from avtts.analysis import tracking
from avtts.face.expression import Expression
from avtts.face.head import Head, wears_glasses
from avtts.face.landmarks import Landmarks
from avtts.face.photo.animator import Animator
from avtts.face.photo.articulation import Articulation
from avtts.face.photo.portrait import read_portrait
from avtts.geometry import SHUT as SHUT_OPENING
from avtts.media.colour import interleave, planes
from avtts.media.frames import Frame
from tests.photos import SHUT, SMILE, saved, small

STILL, REST, AH = Expression(), Articulation(), Articulation(0.13, 0.09, lift=0.01)


def tinted_teeth():
    """The smile, with teeth of a blue that no drawn tooth has."""
    rgb = np.array(Image.open(SMILE))
    teeth = rgb[370:400, 215:300]
    teeth[teeth[..., 1] > 190] = 150, 200, 255
    return Image.fromarray(rgb)


PHOTOS = {
    "shut": lambda: small(SHUT, 512),
    "smile": lambda: Image.open(SMILE),
    "leaning": lambda: Image.open(SMILE).rotate(25, Image.Resampling.BICUBIC),
    "grey": lambda: Image.open(SMILE).convert("L"),
    "tight": lambda: Image.open(SMILE).crop((120, 130, 390, 455)),
    "blue teeth": tinted_teeth,
    "wide": lambda: ImageOps.expand(small(SHUT), (150, 60, 150, 0), (90, 110, 140)),
}


@cache
def opened(name):
    portrait = read_portrait(saved(PHOTOS[name]()))
    return portrait, Animator(portrait)


def tracked(name, mouth=REST, expression=STILL):
    return tracking.find_face(Frame.from_yuv(opened(name)[1].draw(mouth, expression)))


def around(name, picture, x, y):
    """The YUV of a picture of this portrait, over spans of face space."""
    across, down = np.linspace(*x, 40), np.linspace(*y, 20)[:, None]
    return opened(name)[0].landmarks.sample(interleave(picture), across, down).astype(float)


@pytest.mark.parametrize("name", ["shut", "smile", "leaning", "grey", "tight"])
def test_the_tracker_sees_the_opening_that_was_drawn(name):
    for opening in (-0.02, 0):
        assert tracking.opening(tracked(name, Articulation(opening))) < SHUT_OPENING
    for opening in (0.06, 0.15):
        seen = tracking.opening(tracked(name, Articulation(opening, jaw=0.7 * opening)))
        assert seen == pytest.approx(opening, rel=0.3)


def test_rounding_narrows_the_mouth():
    flat, rounded = (
        np.ptp(tracked("shut", Articulation(0.05, 0.04, rounding))[tracking.OUTER_LIP, 0])
        for rounding in (0, 1)
    )
    assert rounded < 0.88 * flat


def test_a_shut_face_at_rest_is_the_photo():
    portrait, animator = opened("shut")
    assert cv2.absdiff(animator.draw(REST, STILL), portrait.picture).max() <= 1


@pytest.mark.parametrize("name", ["shut", "smile"])
def test_the_slightest_movement_is_no_jump(name):
    draw = opened(name)[1].draw
    slight = draw(Articulation(1e-4, 1e-4), Expression(nod=1e-5))
    assert cv2.absdiff(draw(REST, STILL), slight).max() <= 3


def test_the_teeth_are_the_photos_own_and_shut_lips_hide_them():
    def blue(mouth):
        picture = opened("blue teeth")[1].draw(mouth, STILL)
        return (around("blue teeth", picture, (-0.15, 0.15), (0.72, 0.92))[..., 1] > 135).mean()

    assert blue(AH) > 0.1
    assert blue(REST) == 0


def test_a_grey_photo_gets_a_grey_mouth():
    assert np.ptp(np.array(planes(opened("grey")[1].draw(AH, STILL))[1:])) <= 2


def test_skin_that_moves_stays_as_sharp():
    def detail(mouth, drop):
        luma = planes(opened("shut")[1].draw(mouth, STILL))[0]
        return cv2.Laplacian(luma[445 + drop : 458 + drop, 230:285], cv2.CV_32F).std()

    assert detail(AH, 14) > 0.75 * detail(REST, 0)


def test_the_head_moves_and_the_background_does_not():
    portrait, animator = opened("wide")
    moved = Expression(nod=0.04, turn=0.05, roll=0.02, shift=0.03)
    nose = Landmarks.from_pixels(tracked("wide")).pose, tracked("wide", REST, moved)[4]
    assert (nose[1] - tracked("wide")[4])[0] / abs(nose[0][0]) > 0.05
    picture, (cut_out, matte) = animator.draw(AH, moved), animator.draw_with_matte(AH, moved)
    within = cv2.erode(matte, np.ones((21, 21), np.uint8)) == 255
    assert cv2.absdiff(planes(picture)[0], planes(cut_out)[0])[within].mean() < 0.1
    behind = cv2.dilate(matte, np.ones((31, 31), np.uint8)) < 64
    assert behind.mean() > 0.4
    assert np.array_equal(planes(picture)[0][behind], planes(portrait.picture)[0][behind])


def test_a_blink_covers_the_irises():
    def contrast(lids):
        picture = opened("shut")[1].draw(REST, Expression(lids=lids))
        return np.ptp(around("shut", picture, (0.28, 0.44), (-0.02, -0.01))[..., 0])

    assert contrast(1) < 0.4 * contrast(0)


def test_glasses_are_noticed_and_a_blink_leaves_them_alone(shared):
    for photo in sorted((shared / "face/photos").glob("*.jpg")):
        if photo.stem != "1028":
            picture, face = read_portrait(photo)
            assert wears_glasses(planes(picture)[0], face) == (photo.stem in ("1018", "1055"))
    portrait = read_portrait(shared / "face/photos/1055.jpg")
    blink = cv2.absdiff(*(Animator(portrait).draw(REST, Expression(lids=n)) for n in (0, 1)))
    rims = portrait.landmarks.sample(blink[:768], np.linspace(-0.7, 0.7, 99), np.c_[-0.14:-0.08:9j])
    assert blink.max() > 50 and rims.max() <= 1


LIMITS = ((-0.05, 0.2), (-0.02, 0.15), (-1, 1.2), (0, 0.03), *[(-0.2, 1.2)] * 3)


@given(st.builds(Articulation, *(st.floats(*limits) for limits in LIMITS)))
def test_speech_moves_nothing_above_the_cheeks(mouth):
    animator = opened("smile")[1]
    assert np.array_equal(animator.draw(mouth, STILL)[:280], animator.draw(REST, STILL)[:280])


def test_a_chin_at_the_edge_of_the_photo_leaves_no_seam():
    draw = opened("tight")[1].draw
    still, moved = (planes(draw(AH, each))[0] for each in (STILL, Expression(nod=1e-5)))
    assert cv2.absdiff(still[-4:], moved[-4:]).max() <= 3


@given(st.tuples(*[st.floats(-0.05, 0.05)] * 3, st.complex_numbers(max_magnitude=0.04)))
def test_a_head_that_the_photo_cuts_off_is_neither_mirrored_nor_folded_at_the_edge(movement):
    portrait = opened("tight")[0]
    head, (width, height) = Head(portrait.landmarks, portrait.size), portrait.size
    x, y = head.grid.whole.spread(head.nodes(Expression(*movement)))
    assert x.min() > -0.5 and x.max() < width - 0.5
    assert y.min() > -0.5 and y.max() < height - 0.5
    assert np.diff(x, axis=1).min() > 0 and np.diff(y, axis=0).min() > 0
