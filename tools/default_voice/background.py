"""The background loop: the portrait blinks and sways, with its lips shut."""

from collections.abc import Iterator

import numpy as np
from scipy.ndimage import gaussian_filter1d

from avtts.analysis.tracking import CHIN
from avtts.media.colour import subsample
from tools.default_voice.portrait import SIZE, Portrait, ramp

FRAMES = 195
BLINK_STARTS = (34, 141)
BLINK = (0.3, 0.85, 1.0, 0.8, 0.48, 0.22, 0.07)
"""How far the lids are shut in each frame. They fall faster than they rise."""
EYES = (
    ([33, 246, 161, 160, 159, 158, 157, 173, 133], [33, 7, 163, 144, 145, 153, 154, 155, 133]),
    ([362, 398, 384, 385, 386, 387, 388, 466, 263], [362, 382, 381, 380, 374, 373, 390, 249, 263]),
)
"""The landmarks of each eye's upper and lower lid."""
LID_HEIGHTS, LID_SHARES = (0.12, 0.05, 0.017, 0.0), (0.0, 0.2, 0.95, 1.0)
"""Heights above the lashes, in eye distances, and the share of the lid's fall that each takes."""


def background_frames(portrait: Portrait) -> Iterator[np.ndarray]:
    """The yuv420p frames of a loop whose end runs into its start."""
    pixels = np.arange(SIZE, dtype=np.float32)
    places = pixels + 1j * pixels[:, None]
    unit, chin = portrait.unit, complex(*portrait.points[CHIN])
    head, pivot = chin - 1.1j * unit, chin + 0.2j * unit
    offsets = (places - head) / unit
    on_head = ramp(np.hypot(offsets.real, 0.85 * offsets.imag), 1.75, 1.15)
    shut = np.zeros(FRAMES)
    for start in BLINK_STARTS:
        shut[start : start + len(BLINK)] = BLINK

    for frame in range(FRAMES):
        turn = 2 * np.pi * frame / FRAMES
        roll = 0.008 * np.sin(turn) + 0.004 * np.sin(3 * turn + 1)  # radians
        lean = 0.003 * np.sin(2 * turn + 0.5)
        nod = 0.005 * np.sin(2 * turn + 2) + 0.003 * np.sin(5 * turn)
        drift = 0.005 * np.sin(2 * turn + 4)
        sway = (places - pivot) * (lean + 1j * roll) + unit * (drift + 1j * nod)
        sources = places + on_head * sway
        face = _blinking(portrait, shut[frame]) if shut[frame] else portrait
        yield subsample(face.sample(sources.real, sources.imag))


def _blinking(portrait: Portrait, shut: float) -> Portrait:
    """The portrait with its upper lids drawn down over the eyes."""
    yuv, unit = portrait.yuv.copy(), portrait.unit
    pixels = (np.arange(len(yuv)) + 0.5) * SIZE / len(yuv) - 0.5
    for upper, lower in EYES:
        left, right = portrait.points[[upper[0], upper[-1]], 0]
        columns = np.flatnonzero((pixels > left - 0.08 * unit) & (pixels < right + 0.08 * unit))
        x = pixels[columns]
        lashes = gaussian_filter1d(portrait.contour(upper, x), 3) - 0.013 * unit
        falls = shut * gaussian_filter1d(portrait.contour(lower, x) - portrait.contour(upper, x), 5)
        rest = lashes[:, None] - unit * np.array(LID_HEIGHTS)
        moved = rest + np.outer(falls, LID_SHARES)
        shifts = [np.interp(pixels, to, to - at) for at, to in zip(rest, moved, strict=True)]
        lid = portrait.sample(x, pixels[:, None] - np.transpose(shifts))
        cover = ramp(pixels[:, None] - moved[:, -1], 0.8, -0.6)[..., None]
        yuv[:, columns] = (cover * lid + (1 - cover) * yuv[:, columns]).round()
    return Portrait(yuv, portrait.points)
