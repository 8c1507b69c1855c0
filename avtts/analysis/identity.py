"""Tell a recording of someone else from one of the speaker in other light or at another distance.

A face is described by its fine shading in face space, which neither changes, and is compared with
the usual face of the corpus, and then with the faces that are like that one.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from avtts.analysis.pose import Sighting
from avtts.geometry import Square, view_between

FACE = Square(-0.6 - 0.4j, 1.2)  # brows to upper lip: what speech leaves alone
PIXELS = 40
LEAST_LIKENESS = 0.76  # a correlation
TWIN_LIKENESS = 0.85  # with any one of the speaker's faces: the same person, with the head turned
SAMPLE = 500  # recordings from which the usual face is found


def likeness_vector(sighting: Sighting) -> np.ndarray:
    """A unit vector for the face in one frame. Add those of several frames for a recording's."""
    view = view_between(FACE.pose(2 * PIXELS), sighting.pose)
    rgb = sighting.frame.crop_rgb(view, (2 * PIXELS, 2 * PIXELS))
    grey = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (PIXELS, PIXELS))
    shade = np.log(grey.astype(np.float32) + 16)
    detail = cv2.GaussianBlur(shade, (0, 0), 0.8) - cv2.GaussianBlur(shade, (0, 0), 3)
    return detail.ravel() / (np.linalg.norm(detail) + 1e-6)


def strangers(vectors: Sequence[np.ndarray]) -> list[int]:
    """The indexes of the recordings that show another person than most do."""
    if len(vectors) < 3:
        return []
    faces = np.array(vectors, np.float32)
    faces /= np.linalg.norm(faces, axis=1, keepdims=True) + 1e-6
    # Start from the face with most look-alikes: with many strangers, the median is nobody's.
    sample = faces[:: len(faces) // SAMPLE + 1]
    alike = sample @ sample.T >= LEAST_LIKENESS
    usual = np.median(sample[alike[alike.sum(axis=1).argmax()]], axis=0)
    least = LEAST_LIKENESS * np.linalg.norm(usual)
    odd = np.flatnonzero(faces @ usual < least)
    nearest = (faces[odd] @ sample[sample @ usual >= least].T).max(axis=1, initial=0)
    return odd[nearest < TWIN_LIKENESS].tolist()
