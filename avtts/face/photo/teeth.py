"""Rows of teeth: the photo's own where it shows them, and drawn ones where it does not.

A row is a float32 image of (Y, U, V, opacity), level, with the middle of the mouth at x = 0 and
the biting edge of the front teeth at y = 0. Lengths are in eye spans.
"""

import cv2
import numpy as np
from numpy.polynomial import Polynomial

from avtts.face.landmarks import Landmarks, ramp, smooth
from avtts.face.photo.lips import Lips, best_path, redness

STEP = 0.002
X, Y = np.arange(-0.4, 0.4, STEP), np.arange(-0.14, 0.14, STEP)[:, None]
"""Where a row's pixels lie."""

# From the middle outwards, as seen from the front: each tooth's width, how far it falls short
# of the biting edge, and how round its corners are.
UPPER = ((0.088, 0, 0.009), (0.062, 0.004, 0.011), (0.048, 0.001, 0.015), (0.036, 0.004, 0.012),
         (0.03, 0.006, 0.009), (0.03, 0.009, 0.007))  # fmt: skip
LOWER = ((0.054, 0, 0.005), (0.056, 0.001, 0.006), (0.052, -0.001, 0.01), (0.044, 0.002, 0.01),
         (0.038, 0.002, 0.008), (0.036, 0.002, 0.006))  # fmt: skip
TALLEST = 0.115
"""Of an upper front tooth."""
GAP = 0.03
"""The widest between two teeth."""
LEAST_SHOWN, LEAST_PIXELS = 0.022, 4
"""Teeth are taken from the photo where it shows this much of their height, and this many pixels."""


def drawn_row(
    teeth: tuple[tuple[float, float, float], ...], enamel: np.ndarray, shadow: np.ndarray
) -> np.ndarray:
    """A row that hangs down, from a table such as `UPPER`."""
    widths, shortfalls, roundings = np.array(teeth).T
    gaps = np.append([0], widths.cumsum())
    tooth = np.minimum(np.searchsorted(gaps, abs(X), "right"), len(widths)) - 1
    within = np.minimum(2 * (abs(X) - gaps[tooth]) / widths[tooth] - 1, 1)  # -1 to 1, outwards
    which = tooth + len(widths) * (X > 0)
    uneven = np.random.default_rng(0).normal(size=(2, 2 * len(widths)))[:, which]
    corner = roundings[tooth] * np.where(within > 0, 1.2, 0.7)
    tips = (
        0.0009 * uneven[0] - shortfalls[tooth] - corner * abs(within) ** np.where(tooth < 2, 6, 2.5)
    )
    to_gap = (1 - abs(within)) * widths[tooth] / 2

    light = (1 + 0.015 * uneven[1]) * (1 - 0.09 * (within + 0.2) ** 2)
    light = light * (1 - (0.16 + 0.22 * ramp(Y - tips, -0.04, 0)) * ramp(to_gap, 0.006, 0))
    light *= 1 - 0.13 * ramp(Y - tips, -0.014, 0)  # The thin edge lets the dark through.
    light += 0.06 * np.exp(-(((within + 0.15) / 0.45) ** 2) - ((Y + 0.035) / 0.02) ** 2)
    light *= 1 - 0.76 * ramp(abs(X), 0.04, 0.3)
    opacity = ramp(Y - tips, 0.002, -0.002) * ramp(abs(X), gaps[-1], gaps[-2])
    return np.dstack([shadow + (enamel - shadow) * light[..., None], opacity]).astype(np.float32)


def own_row(yuv: np.ndarray, face: Landmarks, lips: Lips, middle: float) -> np.ndarray | None:
    """The upper row in a photo whose lips are parted, or None if too little of it shows."""
    x = X + middle
    inset = 0.004 + 1.2 * face.pixel
    top = np.interp(x, lips.x, lips.upper_edge) + inset
    room = np.interp(x, lips.x, lips.lower_edge) - 0.5 * inset - top
    depths = np.arange(0, TALLEST + 0.03, STEP)[:, None]
    colours = face.sample(yuv, x, top + depths).astype(np.float32)
    whiteness = (colours[..., 0] - 2.5 * redness(colours)) * (depths < room)
    front = abs(X) < 0.09
    lip = face.sample(yuv, lips.x[None], (lips.lower_edge + lips.lower_border)[None] / 2)
    white = np.percentile(whiteness[:, front].max(axis=0), 50)
    if white < 1.15 * np.median(lip[..., 0] - 2.5 * redness(lip)) or white < 40:
        return None

    # The biting edge is where the white ends: at the dark, the lower teeth or the lower lip.
    fall = -np.gradient(cv2.GaussianBlur(whiteness, (0, 0), 1), axis=0) / white
    fall *= np.where(depths < room - 0.012, 1, 0.45) * ramp(depths, 0, 0.3 * room.clip(STEP))
    heights = smooth(depths[best_path(20 * fall, 0.12), 0], X, 0.003)
    if np.median(heights[front]) < max(LEAST_SHOWN - inset, LEAST_PIXELS * face.pixel):
        return None
    shown = _shown(face.sample(yuv, x, top + 0.6 * heights[None])[0], room, front)
    if shown[front].mean() < 0.5:
        return None
    bite = _bite(top + heights, shown)
    tips = np.minimum(np.clip(top + heights, bite - 0.007, bite + 0.005), top + room.clip(0))
    heights, y = tips - top, Y + bite
    # Above what the lip hid, each tooth goes on as it was.
    row = face.sample(yuv, x, np.clip(y, top + 0.15 * heights, tips)).astype(np.float32)
    tips = smooth(np.maximum(tips, bite - 0.009), X, 0.003)
    return np.dstack([row, ramp(y - tips, 0.002, -0.003) * shown]).astype(np.float32)


def _shown(colours: np.ndarray, room: np.ndarray, front: np.ndarray) -> np.ndarray:
    """Which columns show teeth, from 0 to 1: one run of them, since patches would be stripes.

    Where the lips leave little room, what was taken for a tooth may be the red of a lip.
    """
    reds = redness(colours) / (colours[:, 0] + 1.0)
    lipless = np.maximum(ramp(reds - np.median(reds[front]), 0.16, 0.08), ramp(room, 0.04, 0.055))
    shown = ramp(room, 0.2 * LEAST_SHOWN, 0.8 * LEAST_SHOWN) * lipless
    shown = cv2.morphologyEx(shown[None], cv2.MORPH_CLOSE, np.ones((1, round(GAP / STEP))))[0]
    shown = ramp(smooth(shown, X, 0.012), 0.4, 0.9)
    start = int((shown - abs(X)).argmax())
    left, right = np.minimum.accumulate(shown[start::-1]), np.minimum.accumulate(shown[start:])
    return np.concatenate([left[:0:-1], right])


def _bite(tips: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The parabola through the tips of the teeth, heedless of the notches between them."""
    bite = Polynomial.fit(X, tips, 2, w=weights)(X)
    for _ in range(4):
        bite = Polynomial.fit(X, tips, 2, w=weights / (1 + ((tips - bite) / 0.006) ** 2))(X)
    return bite


def enamel_of(row: np.ndarray) -> np.ndarray:
    """The colour of a row's front teeth."""
    return np.median(row[(Y[:, 0] > -0.04) & (Y[:, 0] < -0.012)][:, abs(X) < 0.08, :3], axis=(0, 1))


def completed(own: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """The photo's teeth, with drawn ones beyond those that it shows."""
    shown = own[..., 3].max(axis=0)[:, None]
    row = shown * own + (1 - shown) * drawn
    row[..., 3] = own[..., 3] + (1 - shown[:, 0]) * drawn[..., 3]
    return row


def sample(row: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A row at a two-dimensional array of places."""
    x, y = (x - float(X[0])) / STEP, (y - float(Y[0, 0])) / STEP
    x, y = x.astype(np.float32, copy=False), y.astype(np.float32, copy=False)
    return cv2.remap(row, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
