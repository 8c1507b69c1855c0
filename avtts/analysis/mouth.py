"""What each stored frame's mouth looks like, for the costs of selection."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from avtts.analysis.components import Components
from avtts.geometry import INNER, LIPS, OUTER, PATCH, quadratic
from avtts.store.patches import BLACK, PatchReader
from avtts.store.pictures import Pictures

SHAPE_COMPONENTS, APPEARANCE_COMPONENTS = 6, 8
TEACHERS = 60  # utterances, spread over the voice, from which the components are learned
ROWS, COLUMNS, STEP = 32, 40, 0.02  # the image of the mouth; STEP is in eye distances
LUMA_SHRINK, RED_SHRINK = 2, 4
PIXELS = ROWS * COLUMNS // LUMA_SHRINK**2 + ROWS * COLUMNS // RED_SHRINK**2
ABOVE_MIDDLE = 0.24  # eye distances from its top to the middle of the resting lips
# As shares of the luma of the skin around the mouth.
TEETH_LUMA, DARK_LUMA = 0.7, 0.45


class MouthFeatures(NamedTuple):
    """float32 arrays with a row for each frame."""

    shape: np.ndarray  # (frames, 6) principal components of the lip landmarks, in eye distances
    teeth: np.ndarray  # (frames,) the area of teeth, in square eye distances
    dark: np.ndarray  # (frames,) the dark area between the lips, likewise
    appearance: np.ndarray  # (frames, 8) principal components of the mouth's pixels, in RMS levels


class Mouths(NamedTuple):
    """The mouths of one utterance, as they would lie on the background."""

    lips: np.ndarray
    teeth: np.ndarray
    dark: np.ndarray
    pixels: np.ndarray


def teachers(count: int) -> list[int]:
    """The numbers of those among so many utterances from which a `MouthModel` learns."""
    return np.unique(np.linspace(0, count - 1, TEACHERS).round().astype(int)).tolist()


class MouthModel:
    """The principal components of a speaker's lips, and of the pixels of the mouth."""

    def __init__(self, examples: Iterable[Mouths]) -> None:
        lips, pixels = Components(2 * LIPS.stop), Components(PIXELS)
        for mouths in examples:
            lips.learn(mouths.lips)
            pixels.learn(mouths.pixels)
        self._lips_mean, self._lips_axes = lips.basis(SHAPE_COMPONENTS)
        self._pixels_mean, axes = pixels.basis(APPEARANCE_COMPONENTS)
        self._pixels_axes = axes / np.sqrt(PIXELS)

    def features(self, mouths: Mouths) -> MouthFeatures:
        shape = (mouths.lips - self._lips_mean) @ self._lips_axes.T
        appearance = (mouths.pixels - self._pixels_mean) @ self._pixels_axes.T
        parts = shape, mouths.teeth, mouths.dark, appearance
        return MouthFeatures(*(part.astype(np.float32) for part in parts))


def measure_mouths(pictures: Pictures, utterance: int) -> Mouths:
    reader = PatchReader(pictures)
    first, last = pictures.first_frames[utterance : utterance + 2].tolist()
    middle = pictures.mesh(pictures.rest)[OUTER].mean()
    x = middle.real + (np.arange(COLUMNS) - (COLUMNS - 1) / 2) * STEP
    y = middle.imag + np.arange(ROWS) * STEP - ABOVE_MIDDLE
    places = x + 1j * y[:, None]
    scale, offset = PATCH.pose(len(reader.read(first).planes[0]))
    found = (places + quadratic(places) @ pictures.matches[utterance]["shift"]) * scale + offset
    in_luma, in_chroma = (
        np.dstack([at.real, at.imag]).astype(np.float32) for at in (found, found / 2 - 0.25 - 0.25j)
    )
    luma, red = np.empty((2, last - first, ROWS, COLUMNS), np.uint8)
    for row, frame in enumerate(range(first, last)):
        y_plane, _, v_plane = reader.read(frame).planes
        cv2.remap(y_plane, in_luma, None, cv2.INTER_LINEAR, luma[row], cv2.BORDER_REPLICATE)
        cv2.remap(v_plane, in_chroma, None, cv2.INTER_LINEAR, red[row], cv2.BORDER_REPLICATE)

    meshes = pictures.mesh(slice(first, last))
    inside = _between_lips(meshes[:, INNER], x, y)
    skin_luma, skin_red = (np.median(image[:, :, [0, -1]]) for image in (luma, red))
    teeth = inside & (luma > BLACK + TEETH_LUMA * (skin_luma - BLACK)) & (red < skin_red + 2)
    dark = inside & (luma < BLACK + DARK_LUMA * (skin_luma - BLACK))
    pixels = [_shrunk(luma, LUMA_SHRINK), _shrunk(red, RED_SHRINK)]
    return Mouths(
        lips=np.ascontiguousarray(meshes[:, LIPS], np.complex64).view(np.float32),
        teeth=teeth.sum(axis=(1, 2)) * STEP**2,
        dark=dark.sum(axis=(1, 2)) * STEP**2,
        pixels=np.hstack(pixels),
    )


def _between_lips(contours: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For inner lip contours (frames, 20), which points of the grid they hold: (frames, y, x)."""
    upper, lower = contours[:, :11], contours[:, [0, *range(19, 9, -1)]]
    top = np.array([np.interp(x, lip.real, lip.imag) for lip in upper])
    bottom = np.array([np.interp(x, lip.real, lip.imag) for lip in lower])
    return (top[:, None] < y[:, None]) & (y[:, None] < bottom[:, None])


def _shrunk(images: np.ndarray, times: int) -> np.ndarray:
    """Each image averaged down, as one row."""
    tall = images.reshape(-1, COLUMNS)
    small = cv2.resize(tall, None, fx=1 / times, fy=1 / times, interpolation=cv2.INTER_AREA)
    return small.reshape(len(images), -1)
