"""What each stored frame's mouth looks like, for the costs of selection."""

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
ABOVE_MIDDLE = 0.24  # eye distances from its top to the middle of the resting lips
# As shares of the luma of the skin around the mouth.
TEETH_LUMA, DARK_LUMA = 0.7, 0.45


class MouthFeatures(NamedTuple):
    """float32 arrays with a row for each stored frame."""

    shape: np.ndarray  # (frames, 6) principal components of the lip landmarks, in eye distances
    teeth: np.ndarray  # (frames,) the area of teeth, in square eye distances
    dark: np.ndarray  # (frames,) the dark area between the lips, likewise
    appearance: np.ndarray  # (frames, 8) principal components of the mouth's pixels, in RMS levels


class _Mouths(NamedTuple):
    """The mouths of one utterance."""

    lips: np.ndarray
    teeth: np.ndarray
    dark: np.ndarray
    pixels: np.ndarray


def mouth_features(pictures: Pictures) -> MouthFeatures:
    """Measure every frame, as it would lie on the background."""
    reader = PatchReader(pictures)
    count = len(pictures.first_frames) - 1
    teachers = np.unique(np.linspace(0, count - 1, TEACHERS).round().astype(int)).tolist()
    measured = {number: _measure(pictures, reader, number) for number in teachers}
    lips, pixels = (Components(rows.shape[1]) for rows in (measured[0].lips, measured[0].pixels))
    for mouths in measured.values():
        lips.learn(mouths.lips)
        pixels.learn(mouths.pixels)
    lips_mean, lips_axes = lips.basis(SHAPE_COMPONENTS)
    pixels_mean, pixels_axes = pixels.basis(APPEARANCE_COMPONENTS)
    pixels_axes /= np.sqrt(len(pixels_mean))

    rows = []
    for number in range(count):
        mouths = measured.get(number) or _measure(pictures, reader, number)
        shape = (mouths.lips - lips_mean) @ lips_axes.T
        appearance = (mouths.pixels - pixels_mean) @ pixels_axes.T
        rows.append([a.astype(np.float32) for a in (shape, mouths.teeth, mouths.dark, appearance)])
    return MouthFeatures(*map(np.concatenate, zip(*rows, strict=True)))


def _measure(pictures: Pictures, reader: PatchReader, utterance: int) -> _Mouths:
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
    pixels = [_shrunk(luma, 2), _shrunk(red, 4)]
    return _Mouths(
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
