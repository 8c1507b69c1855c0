"""Read a photo, find its face, and frame it for video."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from avtts.analysis import tracking
from avtts.errors import AvttsError
from avtts.face.landmarks import Landmarks
from avtts.media.colour import to_rgb, to_yuv
from avtts.media.frames import Frame
from avtts.media.images import in_srgb, read_upright

VIDEO_PIXELS = 1280 * 720
"""A larger photo is scaled down to about this many."""
SEARCH_PIXELS = 1600 * 1200
"""Faces are looked for in a copy of at most this many."""
SMALLEST_FACE, LARGEST_FACE = 40, 300
"""Pixels between the outer eye corners. A larger face is scaled down, as it is slow to draw."""
WIDEST_VIEW = 9.0
"""Eye spans in the side of a square with the video's area. A wider photo is cropped to this."""
RIVAL = 0.7
"""A second face of this share of the largest one's size makes the choice unclear."""
MOST_TURN, MOST_NOD, MOST_ROLL = 30, 30, 45
"""Degrees."""
CERTAIN = 20
"""Log odds. Clear faces score over 22, and what the tracker makes of one upside down under 17."""
BEHIND_TRANSPARENCY = (128, 128, 128)

_NOSE_TIP, _LEFT_SIDE, _RIGHT_SIDE = 4, 234, 454
_NOSE_DEPTH, _NOSE_DROP = 0.72, 0.14
"""How far the tip of the nose is in front of the sides of the face, and below, in face widths."""


class Portrait(NamedTuple):
    picture: np.ndarray
    """yuv420p."""
    landmarks: Landmarks

    @property
    def size(self) -> tuple[int, int]:
        return self.picture.shape[1], len(self.picture) * 2 // 3

    def scaled(self, zoom: float) -> "Portrait":
        """A smaller one, though never with less than the smallest face."""
        (scale, shift), (width, height) = self.landmarks.pose, self.size
        zoom = max(zoom, SMALLEST_FACE / abs(scale))
        size = 2 * round(width * zoom / 2), 2 * round(height * zoom / 2)
        picture = Image.fromarray(to_rgb(self.picture)).resize(size, Image.Resampling.LANCZOS)
        points = (self.landmarks.points * scale + shift).view(float).reshape(-1, 2)
        moved = (points + 0.5) * np.divide(size, self.size) - 0.5
        return Portrait(to_yuv(np.asarray(picture)), Landmarks.from_pixels(moved))


def read_portrait(photo: Path | bytes, pixels: int = VIDEO_PIXELS) -> Portrait:
    """The portrait in a photo's file or bytes, with at most about this many pixels."""
    name = "The photo" if isinstance(photo, bytes) else str(photo)
    image, profile = read_upright(photo, name, BEHIND_TRANSPARENCY)
    face = _only_face(image, name)
    _check_pose(face, image.size, name)
    left, top, width, height = _view(face, image.size)
    zoom = min(1.0, LARGEST_FACE * face.pixel, math.sqrt(pixels / (width * height)))
    size = int(width * zoom) // 2 * 2, int(height * zoom) // 2 * 2
    box = (
        left,
        top,
        min(left + size[0] / zoom, image.width),
        min(top + size[1] / zoom, image.height),
    )
    picture = to_yuv(
        np.asarray(in_srgb(image.resize(size, Image.Resampling.LANCZOS, box, 1.5), profile))
    )
    points = (face.points * face.pose[0] + face.pose[1] - complex(left, top)) * zoom
    found = points.view(float).reshape(-1, 2)
    exact = tracking.landmarks(Frame.from_yuv(picture), tracking.region_around(found))
    return Portrait(picture, Landmarks.from_pixels(found if exact is None else exact))


def _only_face(image: Image.Image, name: str) -> Landmarks:
    """The face that is clearly the largest."""
    step = math.ceil(math.sqrt(image.width * image.height / SEARCH_PIXELS))
    small = np.asarray(image.reduce(step).convert("RGB"))
    small = small[: len(small) // 2 * 2, : small.shape[1] // 2 * 2]
    found = tracking.find_faces(Frame.from_rgb(small)) if small.size else []
    faces = [Landmarks.from_pixels((points + 0.5) * step - 0.5) for points in found]
    if not faces:
        raise AvttsError(
            f"{name} shows no face that can be found. "
            "Give an upright, well-lit photo of a head and shoulders, facing the camera."
        )
    if _is_upside_down(small, found[0]):
        raise AvttsError(f"{name} is upside down. Turn it the right way up, and save it again.")
    alike = sum(faces[0].pixel / face.pixel > RIVAL for face in faces)
    if alike > 1:
        raise AvttsError(
            f"{name} shows {alike} faces of about the same size. Crop it to the one that speaks."
        )
    return faces[0]


def _is_upside_down(rgb: np.ndarray, points: np.ndarray) -> bool:
    """The tracker finds an upright face in such a photo too, with its mouth on the forehead."""
    if tracking.certainty(Frame.from_rgb(rgb), points) > CERTAIN:
        return False
    turned = Frame.from_rgb(rgb[::-1, ::-1].copy())
    other = tracking.find_face(turned)
    return other is not None and tracking.certainty(turned, other) > CERTAIN


def _check_pose(face: Landmarks, size: tuple[int, int], name: str) -> None:
    scale, shift = face.pose
    if abs(scale) < SMALLEST_FACE:
        raise AvttsError(
            f"{name} shows too small a face: {abs(scale):.0f} pixels across the eyes, where "
            f"{SMALLEST_FACE} are needed. Give a closer or a larger photo."
        )
    nose, left, right = face.points[[_NOSE_TIP, _LEFT_SIDE, _RIGHT_SIDE]]
    offset = (nose - (left + right) / 2) / abs(right - left)
    for verb, most, angle in (
        ("turned to the side", MOST_TURN, math.atan(offset.real / _NOSE_DEPTH)),
        ("tipped up or down", MOST_NOD, math.atan((offset.imag - _NOSE_DROP) / _NOSE_DEPTH)),
        ("leaning over", MOST_ROLL, float(np.angle(scale))),
    ):
        if abs(math.degrees(angle)) > most:
            raise AvttsError(
                f"{name} shows a face {verb} too far: about {abs(math.degrees(angle)):.0f}°, where "
                f"{most}° is the most. Give a photo of an upright head that faces the camera."
            )
    needed = face.points[[*tracking.OUTER_LIP, tracking.LEFT_EYE, tracking.RIGHT_EYE]]
    x, y = (needed * scale + shift).view(float).reshape(-1, 2).T
    if min(x.min(), y.min()) < 0 or x.max() >= size[0] or y.max() >= size[1]:
        raise AvttsError(f"{name} cuts off the mouth or an eye. Give a photo of the whole face.")


def _view(face: Landmarks, size: tuple[int, int]) -> tuple[int, int, int, int]:
    """Left, top, width and height: all of the photo, or around a face that would be lost in it."""
    scale, eyes = face.pose
    side = WIDEST_VIEW * abs(scale)
    if size[0] * size[1] <= side**2:
        return 0, 0, *size
    aspect = min(max(size[0] / size[1], 9 / 16), 16 / 9)
    width, height = min(int(side * aspect**0.5), size[0]), min(int(side / aspect**0.5), size[1])
    left = min(max(int(eyes.real - width / 2), 0), size[0] - width)
    top = min(max(int(eyes.imag - height / 3), 0), size[1] - height)
    return left, top, width, height
