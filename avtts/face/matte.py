"""Which pixels of a picture show the person, and what colour the person is at the edge.

MediaPipe's selfie segmentation model finds the outline to within a few pixels in 256. Near it, a
pixel is a mixture of the person and the wall. Both colours are spread in from where they are
certain, and the pixel's place between them is its opacity.
"""

import cv2
import numpy as np

from avtts.analysis.tracking import MODELS
from avtts.media.colour import interleave, subsample

MODEL_PIXELS = 256
ROOM = 24
"""Pixels added at each side, and twice as many above: the model errs on a head that fills all."""
INWARDS, OUTWARDS = 7, 4
"""How far the true edge may be from the model's outline, in its pixels."""
CLEAR_CONTRAST = 30
"""Levels between the person and the wall at which the colours count as much as the model."""
FAINTEST, FULLEST = 0.14, 0.88
"""Opacities beyond these are taken for the wall's or the hair's own texture."""


def person_matte(rgb: np.ndarray) -> np.ndarray:
    """uint8 (height, width): 255 on the person, and 0 on what is behind."""
    small = cv2.resize(rgb, (MODEL_PIXELS, MODEL_PIXELS), interpolation=cv2.INTER_AREA)
    inside = _signed_distance(_largest_part(_segmented(small) > 0.5))
    colours = small.astype(np.float32)
    person, wall = _spread(colours, inside > INWARDS / 2), _spread(colours, inside < -OUTWARDS)
    person, wall, inside = (cv2.resize(each, rgb.shape[1::-1]) for each in (person, wall, inside))
    near = (inside > -OUTWARDS) & (inside < INWARDS)
    matte = (inside > 0).astype(np.float32)
    matte[near] = _opacity(rgb[near], person[near], wall[near], inside[near])
    soft = cv2.GaussianBlur(matte, (0, 0), max(0.6, min(matte.shape) / 900))
    return cv2.convertScaleAbs(np.clip((soft - FAINTEST) / (FULLEST - FAINTEST), 0, 1), alpha=255)


def foreground(picture: np.ndarray, matte: np.ndarray) -> np.ndarray:
    """The yuv420p picture with the wall taken out of its edge, and with the person's colours
    spread over the rest. Laid on anything with its matte, it has no fringe."""
    colours, opacity = interleave(picture).astype(np.float32), matte.astype(np.float32) / 255
    rim = np.ones((2 * (min(matte.shape) // 250) + 1,) * 2, np.uint8)
    solid, clear = cv2.erode(matte, rim) == 255, cv2.dilate(matte, rim) == 0
    person, wall = _spread(colours, solid), _spread(colours, clear)
    # What the wall cannot explain is the person's own detail, as far as the pixel shows them.
    away = wall - person
    share = np.sum((colours - person) * away, axis=2) / (
        np.sum(away**2, axis=2) + CLEAR_CONTRAST**2 / 9
    )
    depth = cv2.GaussianBlur(solid.astype(np.float32), (0, 0), len(rim))
    spill = np.clip(share, 0, 1) * np.clip(2 * (1 - depth), 0, 1)
    cleaned = person + (colours - spill[..., None] * away - person) * opacity[..., None]
    # Video smears chroma over an edge, so that is taken from further in.
    core = cv2.erode(matte, np.ones((2 * len(rim) + 3,) * 2, np.uint8)) == 255
    own = cv2.GaussianBlur(core.astype(np.float32), (0, 0), len(rim) / 2)
    cleaned[..., 1:] = cv2.blendLinear(cleaned, _spread(colours, core), own, 1 - own)[..., 1:]
    return subsample(cv2.convertScaleAbs(np.maximum(cleaned, 0)))


def _opacity(
    pixels: np.ndarray, person: np.ndarray, wall: np.ndarray, inside: np.ndarray
) -> np.ndarray:
    """Of (count, 3) pixels that lie `inside` the model's outline by so much."""
    contrast = np.sum((person - wall) ** 2, axis=1)
    along = np.sum((pixels - wall) * (person - wall), axis=1) / (contrast + 1)
    stray = np.sum((pixels - wall - along[:, None] * (person - wall)) ** 2, axis=1)
    trust = contrast**2 / (contrast**2 + (CLEAR_CONTRAST**2 + 9 * stray) ** 2)
    outline = np.clip(inside / 1.5, 0, 1)
    opacity = outline + trust * (np.clip(along, 0, 1) - outline)
    least = np.clip((inside - INWARDS / 2) / (INWARDS / 2), 0, 1)
    return np.clip(opacity, least, np.clip((inside + OUTWARDS) / (OUTWARDS / 2), 0, 1))


def _segmented(small: np.ndarray) -> np.ndarray:
    network = cv2.dnn.readNetFromTFLite(
        np.fromfile(MODELS / "selfie_segmentation.tflite", np.uint8)
    )
    padded = cv2.copyMakeBorder(small, 2 * ROOM, 0, ROOM, ROOM, cv2.BORDER_REPLICATE)
    network.setInput(cv2.dnn.blobFromImage(padded, 1 / 255, small.shape[:2]))
    likelihood = cv2.resize(network.forward().reshape(small.shape[:2]), padded.shape[:2])
    return likelihood[2 * ROOM :, ROOM:-ROOM]


def _largest_part(mask: np.ndarray) -> np.ndarray:
    """Without the scraps of wall that the model takes for people."""
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return labels == 1 + stats[1:, cv2.CC_STAT_AREA].argmax() if count > 1 else mask


def _signed_distance(mask: np.ndarray) -> np.ndarray:
    """How far each pixel is inside the mask, with its staircase smoothed."""
    inside, outside = (
        np.minimum(cv2.distanceTransform(side.view(np.uint8), cv2.DIST_L2, 5), MODEL_PIXELS)
        for side in (mask, ~mask)
    )
    return cv2.GaussianBlur(inside - outside, (0, 0), 1)


def _spread(colours: np.ndarray, known: np.ndarray) -> np.ndarray:
    return _filled(colours, known.astype(np.float32))


def _filled(image: np.ndarray, known: np.ndarray) -> np.ndarray:
    """An image with what is not known spread in from around it, by a push-pull pyramid."""
    if known.all() or min(known.shape) < 3:
        return image
    weight = cv2.pyrDown(known)
    coarse = cv2.pyrDown(image * known[..., None]) / np.maximum(weight, 1e-6)[..., None]
    coarse = np.where(weight[..., None] > 1e-6, coarse, cv2.pyrDown(image))
    guess = cv2.pyrUp(_filled(coarse, np.minimum(4 * weight, 1)), dstsize=known.shape[::-1])
    return cv2.blendLinear(image, guess, known, 1 - known)
