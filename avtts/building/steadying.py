"""Follow a head more exactly than its landmarks do."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from avtts.geometry import Square, view_between
from avtts.media.colour import planes
from avtts.media.frames import Frame

UPPER_FACE, UPPER_PIXELS = Square(-0.7 - 0.5j, 1.4), 112
# The nose, and the cheeks under the eyes.
SKIN_MARKS = np.array([0.05j, 0.2j, 0.35j, *np.outer([-1, 1], [0.1, 0.2, 0.3, 0.4]).ravel() + 0.3j])


def exact_poses(pictures: Sequence[np.ndarray], poses: np.ndarray, still: int) -> np.ndarray:
    """The poses, corrected by following the skin of the upper face from frame `still`.

    Landmarks slip by half a pixel in a blink or a syllable, and the eyes would slip with them.
    """
    scale, offset = UPPER_FACE.pose(UPPER_PIXELS)
    views = [view_between((scale, offset), tuple(pose)) for pose in poses]
    images = [
        planes(Frame.from_yuv(picture).crop(view, (UPPER_PIXELS, UPPER_PIXELS)))[0]
        for picture, view in zip(pictures, views, strict=True)
    ]
    pixels = SKIN_MARKS * scale + offset
    marks = pixels.astype(np.complex64).view(np.float32).reshape(-1, 2)
    slips = []
    for image in images:
        found, _, _ = cv2.calcOpticalFlowPyrLK(
            images[still], image, marks, marks.copy(), winSize=(19, 19), maxLevel=0
        )
        x, y = np.median(found - marks, axis=0) / scale
        slips.append(complex(x, y))
    # Turn and size change slowly in a calm passage; the middle of the face is where it was found.
    middles = poses[:, 0] * (SKIN_MARKS.mean() + np.array(slips)) + poses[:, 1]
    scales = gaussian_filter1d(poses[:, 0], 5, mode="nearest")
    middles = gaussian_filter1d(middles, 0.7, mode="nearest")
    return np.stack([scales, middles - scales * SKIN_MARKS.mean()], axis=1)
