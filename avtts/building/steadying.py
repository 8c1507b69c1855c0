"""Follow a head more exactly than its landmarks do."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from avtts.analysis.slip import SKIN_MARKS, UPPER_PIXELS, UPPER_POSE, slip_between
from avtts.geometry import view_between
from avtts.media.colour import planes
from avtts.media.frames import resample


def exact_poses(pictures: Sequence[np.ndarray], poses: np.ndarray, still: int) -> np.ndarray:
    """The poses, corrected by following the skin of the upper face from frame `still`.

    Landmarks slip by half a pixel in a blink or a syllable, and the eyes would slip with them.
    """
    images = [
        resample(planes(picture)[0], view_between(UPPER_POSE, tuple(pose)), (UPPER_PIXELS,) * 2)
        for picture, pose in zip(pictures, poses, strict=True)
    ]
    slips = np.array([slip_between(images[still], image).shift for image in images])
    # Turn and size change slowly in a calm passage; the middle of the face is where it was found.
    middles = poses[:, 0] * (SKIN_MARKS.mean() + slips) + poses[:, 1]
    scales = gaussian_filter1d(poses[:, 0], 5, mode="nearest")
    middles = gaussian_filter1d(middles, 0.7, mode="nearest")
    return np.stack([scales, middles - scales * SKIN_MARKS.mean()], axis=1)
