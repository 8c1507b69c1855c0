"""Part a picture into the person and what is behind, so that only the person moves."""

from collections.abc import Sequence

import cv2
import numpy as np

from avtts.face.warp import halve
from avtts.media.colour import planes

MARGIN, FEATHER = 0.035, 0.04
"""Eye spans beyond the matte that move with the person, and over which that then fades."""


def split(picture: np.ndarray, matte: np.ndarray, eye_span: float) -> tuple[np.ndarray, np.ndarray]:
    """The clean plate, which is the picture with the person painted out, and the person's opacity.

    The opacity is uint8, of the chroma's size. The picture laid on the plate with it is the
    picture again, so a matte that is a little wrong shows only as the head moves.
    """
    outside = cv2.distanceTransform((halve(matte) < 96).view(np.uint8), cv2.DIST_L2, 3) * 2
    margin = MARGIN * eye_span + 2
    opacity = np.interp(outside - margin - 2, [0, FEATHER * eye_span], [255, 0]).astype(np.uint8)
    hidden = outside < margin
    plate = picture.copy()
    y, u, v = planes(plate)
    wall = filled(cv2.merge([halve(y), u, v]).astype(np.float32), (~hidden).astype(np.float32))
    luma, blue, red = cv2.split(wall.round().astype(np.uint8))
    u[hidden], v[hidden] = blue[hidden], red[hidden]
    np.copyto(y, cv2.resize(luma, y.shape[::-1]), where=hidden.repeat(2, 0).repeat(2, 1))
    return plate, opacity


def lay_person(
    person: Sequence[np.ndarray], opacity: np.ndarray, plate: Sequence[np.ndarray]
) -> None:
    """Put the plate behind the person, in place. Each is the quads of its luma, then U and V.

    Only the few quads of the outline need mixing. Chroma is too smooth to show a seam.
    """
    outline = np.flatnonzero(cv2.inRange(opacity, 1, 254).view(bool))[None]
    over, under = (quads.reshape(-1, 4).take(outline, axis=0) for quads in (person[0], plate[0]))
    wall = (opacity < 128).view(np.uint8)
    for front, back in zip(person, plate, strict=True):
        cv2.copyTo(back, wall, front)
    if outline.size:
        shares = opacity.take(outline) / np.float32(255)
        mixed = cv2.blendLinear(over, under, shares, 1 - shares)
        person[0].view(np.uint32).put(outline, mixed.view(np.uint32))


def filled(image: np.ndarray, known: np.ndarray) -> np.ndarray:
    """An image with what is not known spread in from around it, by a push-pull pyramid."""
    if known.all() or min(known.shape) < 3:
        return image
    weight = cv2.pyrDown(known)
    coarse = cv2.pyrDown(image * known[..., None]) / np.maximum(weight, 1e-6)[..., None]
    coarse = np.where(weight[..., None] > 1e-6, coarse, cv2.pyrDown(image))
    guess = cv2.pyrUp(filled(coarse, np.minimum(4 * weight, 1)), dstsize=known.shape[::-1])
    return cv2.blendLinear(image, guess, known, 1 - known)
