"""Choose the rest pose: the frame that a voice shows through long pauses."""

import numpy as np

WELL_SHUT = 0.008  # an opening that still reads as shut after compositing and encoding
HELD = 2  # frames on each side in which resting lips stay as they are; those of p, b and m do not
OPEN_LIPS = 2000.0  # the fault of each eye distance of opening, in steps of a mesh's code
STRAIN = 10.0  # likewise, of a recording quite unlike the background


def rest_frame(
    codes: np.ndarray, opening: np.ndarray, tracked: np.ndarray, strain: np.ndarray
) -> int:
    """The frame whose lips are shut, still, and most like those of the other such frames.

    Each argument has a row per frame. `strain` is how ill its utterance fits the background.
    """
    frames = np.flatnonzero(tracked)
    frames = frames[opening[frames] <= max(WELL_SHUT, np.quantile(opening[frames], 0.02))]
    around = (frames[:, None] + np.arange(-HELD, HELD + 1)).clip(0, len(codes) - 1)
    shapes = codes[frames].astype(np.float32)
    movement = np.linalg.norm(codes[around[:, -1]] - codes[around[:, 0]].astype(np.float32), axis=1)
    usual = np.median(shapes[movement <= np.median(movement)], axis=0)
    faults = (
        np.linalg.norm(shapes - usual, axis=1)
        + movement / 2
        + OPEN_LIPS * opening[around].mean(axis=1)
        + STRAIN * strain[frames]
    )
    return int(frames[faults.argmin()])
