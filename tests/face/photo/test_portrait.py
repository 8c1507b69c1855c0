"""Photos as people save them give one portrait, and those that cannot be used say why."""

import numpy as np
import pytest
from PIL import Image, ImageCms

from avtts.errors import AvttsError
from avtts.face.photo import portrait
from avtts.face.photo.portrait import read_portrait
from avtts.media.colour import planes, to_rgb
from tests.photos import SHUT, saved, small

FACE = small()
GREY = (120, 120, 120)


def on_wall(size, *placed):
    wall = Image.new("RGB", size, GREY)
    for image, corner in placed:
        wall.paste(image, corner)
    return saved(wall, "JPEG", quality=92)


def turned_by_exif(orientation, stored):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return saved(FACE.transpose(stored), "JPEG", quality=95, exif=exif)


SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
VARIANTS = {
    "turned right": turned_by_exif(6, Image.Transpose.ROTATE_90),
    "upside down": turned_by_exif(3, Image.Transpose.ROTATE_180),
    "mirrored": turned_by_exif(2, Image.Transpose.FLIP_LEFT_RIGHT),
    "CMYK": saved(FACE.convert("CMYK"), "JPEG", quality=95),
    "alpha": saved(FACE.convert("RGBA")),
    "palette": saved(FACE.quantize()),
    "WebP": saved(FACE, "WEBP", quality=95),
    "profile": saved(FACE, icc_profile=SRGB),
    "broken profile": saved(FACE, icc_profile=b"not a profile"),
    "grey": saved(FACE.convert("L"), "JPEG", quality=95),
    "16-bit grey": saved(Image.fromarray(np.asarray(FACE.convert("L")).astype(np.uint16) * 257)),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_photo_is_read_as_a_viewer_shows_it(name):
    plain, variant = read_portrait(saved(FACE)), read_portrait(VARIANTS[name])
    shown = FACE.convert("L").convert("RGB") if "grey" in name else FACE
    assert abs(to_rgb(variant.picture) - np.asarray(shown, float)).mean() < 3
    assert abs(variant.landmarks.points - plain.landmarks.points).mean() < 0.015


def test_what_is_transparent_does_not_show():
    cutout = np.array(FACE.convert("RGBA"))
    cutout[:, :20] = 255, 0, 0, 0
    picture = to_rgb(read_portrait(saved(Image.fromarray(cutout))).picture)
    assert abs(picture[:, :16] - np.array(portrait.BEHIND_TRANSPARENCY)).max() <= 2


@pytest.mark.parametrize("size", [(641, 301), (263, 555)])
def test_a_photo_keeps_its_frame_and_its_pixels(size):
    read = read_portrait(on_wall(size, (FACE, (4, 30))))
    assert read.size == (size[0] - 1, size[1] - 1)
    luma = planes(read_portrait(saved(FACE)).picture)[0]
    assert abs(planes(read.picture)[0][30:286, 4:260] - luma.astype(float)).mean() < 2


def test_a_large_photo_is_scaled_down_and_a_distant_face_is_framed():
    near = read_portrait(on_wall((2400, 1800), (small(side=1200), (600, 300))))
    assert near.size == (1108, 830)
    assert 1 / read_portrait(SHUT).landmarks.pixel == pytest.approx(300, abs=6)
    far = read_portrait(on_wall((2400, 1800), (FACE, (1900, 900))))
    assert far.size[0] / far.size[1] == pytest.approx(4 / 3, abs=0.01)
    assert far.size[1] * far.landmarks.pixel < 8


def test_a_smaller_face_behind_is_ignored():
    read = read_portrait(on_wall((600, 300), (small(side=150), (20, 20)), (FACE, (300, 20))))
    assert read.landmarks.pose[1].real > 400


@pytest.mark.parametrize(
    ("photo", "message"),
    [
        (on_wall((300, 300)), "no face"),
        (on_wall((1, 1)), "no face"),
        (on_wall((9000, 2)), "no face"),
        (on_wall((600, 300), (FACE, (20, 20)), (small(side=230), (320, 20))), "2 faces of about"),
        (saved(small(side=100)), "too small a face"),
        (saved(FACE.rotate(55, fillcolor=GREY)), "leaning over too far"),
        (saved(FACE.crop((0, 0, 256, 186))), "cuts off the mouth"),
        (b"", "is damaged, or is not"),
        (b"%PDF-1.7", "is damaged, or is not"),
        (saved(FACE, "JPEG")[:3000], "is damaged, or is not"),
        (saved(Image.new("1", (12000, 11000))), "over 120 megapixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_photo_that_cannot_be_used_is_refused(photo, message):
    with pytest.raises(AvttsError, match=message):
        read_portrait(photo)


def test_only_the_head_that_is_turned_far_away_is_refused(shared):
    for photo in (shared / "face/photos").glob("*.jpg"):
        if photo.stem == "1028":
            with pytest.raises(AvttsError, match=r"1028\.jpg shows a face turned to the side"):
                read_portrait(photo)
        else:
            assert read_portrait(photo).size == (768, 768)


def test_no_photo_is_animated_upside_down_and_a_poor_one_is_not_taken_for_that(shared):
    for photo in (shared / "face/photos").glob("*.jpg"):
        if photo.stem != "1028":
            image = small(photo)
            with pytest.raises(AvttsError, match=r"upside down|no face|leaning over"):
                read_portrait(saved(image.rotate(180)))
            poor = image.reduce(5).resize(image.size).point(lambda level: level // 3)
            assert read_portrait(saved(poor)).size == image.size
