"""The mesh of the lower face, and how a pose moves it.

The mesh is a stack of lines that cross the face, with a vertex in each column of pixels. Two of
them lie on the seam of the lips, and part when the mouth opens.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from avtts.analysis.tracking import CHIN, LEFT_CORNER, OUTER_LIP, RIGHT_CORNER
from tools.default_voice.portrait import SIZE, Portrait, ramp
from tools.default_voice.poses import Pose

TOP, NOSE, UPPER_BORDER, UPPER_EDGE, LOWER_EDGE, LOWER_BORDER, CREASE, JAW, BOTTOM = range(9)
JAW_LINE = [58, 172, 136, 150, 149, 176, 148, CHIN, 377, 400, 378, 379, 365, 397, 288]
NOSE_BASE = 2
HALF_WIDTH = 0.86
"""Of the part of the picture that moves, in units of the distance between the eyes."""
NARROWING, WIDENING = 0.30, 0.09
"""The change in the mouth's width when it is fully rounded, and fully spread."""


class Mesh:
    def __init__(self, portrait: Portrait) -> None:
        unit = self.unit = portrait.unit
        left, right = portrait.points[[LEFT_CORNER, RIGHT_CORNER], 0]
        self.centre, self.half_mouth = (left + right) / 2, (right - left) / 2
        first = max(0, int(self.centre - HALF_WIDTH * unit) // 2 * 2)
        last = min(SIZE, int(self.centre + HALF_WIDTH * unit) // 2 * 2)
        self.x = x = np.arange(first, last, dtype=float)

        def smooth(line: np.ndarray, width: float) -> np.ndarray:
            return gaussian_filter1d(line, width * unit, mode="nearest")

        seam, nose = portrait.seam(x), portrait.points[NOSE_BASE, 1]
        upper = smooth(portrait.contour(OUTER_LIP[:11], x), 0.03)
        lower = smooth(portrait.contour([*OUTER_LIP[10:], LEFT_CORNER], x), 0.03)
        jaw = smooth(np.maximum(portrait.contour(JAW_LINE, x), seam + 0.25 * unit), 0.04)
        top = int(nose - 0.2 * unit) // 2 * 2
        self.rest = np.array(
            [
                np.full_like(x, top - 1),
                np.full_like(x, nose + 0.01 * unit),
                np.minimum(upper, seam - 0.02 * unit) - 0.01 * unit,
                seam,
                seam,
                np.maximum(lower, seam + 0.03 * unit) + 0.005 * unit,
                0.55 * smooth(lower, 0.08) + 0.45 * jaw,
                np.minimum(jaw + 0.02 * unit, SIZE - 2),
                np.full_like(x, SIZE),
            ]
        )
        """(lines, columns) the height of each vertex at rest."""
        self.rows, self.columns = slice(top, SIZE), slice(first, last)

        self._across = across = np.abs(x - self.centre) / self.half_mouth
        edge = HALF_WIDTH * unit / self.half_mouth - 0.05
        self._lips = ramp(across, 1.15, 0.2)
        self._corners = ramp(across, 0.1, 1.05) * ramp(across, 2.1, 1.05)
        # The share of the jaw's drop that each vertex takes, before the lips part.
        cheeks, chin = ramp(across, edge, 0.9), ramp(across, edge, 0.4)
        side = ramp(across, 0.1, 1.05) * cheeks
        self._with_jaw = np.zeros_like(self.rest)
        self._with_jaw[NOSE] = 0.1 * ramp(across, 0.7, 1.3) * cheeks
        self._with_jaw[UPPER_BORDER] = 0.38 * side
        self._with_jaw[UPPER_EDGE:CREASE] = np.outer([0.42, 0.42, 0.48], side)
        self._with_jaw[CREASE] = 0.85 * ramp(across, edge, 0.1)
        self._with_jaw[JAW] = 0.92 * chin
        # How far each vertex moves outwards when the mouth's width doubles.
        outwards = smooth(
            np.minimum(across, ramp(across, edge, 0.7)) * np.sign(x - self.centre), 0.04
        )
        shares = np.outer([0, 0.25, 0.92, 1, 1, 0.92, 0.4, 0.06, 0], outwards)
        shares[NOSE] *= ramp(across, 0.3, 1.3)
        self._outwards = shares * self.half_mouth

    def moved(self, pose: Pose) -> tuple[np.ndarray, np.ndarray]:
        """The x and y of each vertex in a pose, each of shape (lines, columns)."""
        opening, press = max(pose.opening, 0), min(max(-pose.opening, 0) / 0.025, 1)
        pout, spread = max(pose.rounding, 0), max(-pose.rounding, 0)
        jaw = max(pose.jaw, 0)

        # Rounded lips part only in the middle, around an ellipse; others nearly to the corners.
        reach = 0.94 - 0.36 * min(pout, 1) * ramp(opening, 0.2, 0.03) - 0.2 * ramp(opening, 0.06, 0)
        gap = np.maximum(1 - (self._across / reach) ** 2, 0) ** (0.9 - 0.35 * min(pout, 1))
        rise = min(pose.lift + (0.09 + 0.16 * pout) * opening, (0.5 + 0.4 * pose.tuck) * opening)
        sag = 0.3 * jaw * ramp(opening, 0.04, 0) * (1 - pose.tuck)  # Shut lips follow the jaw.
        sag += 0.016 * ramp(pout, 0.55, 1)

        down = self._with_jaw * jaw - (0.014 * spread - 0.016 * pout) * self._corners * _MOUTH
        down[UPPER_BORDER:CREASE] += sag * self._lips
        down[UPPER_EDGE] -= rise * gap
        down[LOWER_EDGE] += (opening - rise) * gap
        border = 0.5 * gap + 0.5 * self._lips
        down[UPPER_BORDER] -= (0.8 * rise + 0.016 * pout - 0.014 * press - 0.004 * spread) * border
        thinning = (
            0.022 * press + 0.034 * pose.tuck + 0.008 * spread + 0.07 * opening - 0.014 * pout
        )
        down[LOWER_BORDER] += (opening - rise) * np.maximum(border, gap) - thinning * self._lips
        down[CREASE] += 0.4 * (opening - rise - 0.85 * jaw - thinning) * self._lips

        widening = (
            WIDENING * spread - NARROWING * pout - 0.45 * jaw * (1 - min(pout, 1)) + 0.02 * press
        )
        y = np.maximum.accumulate(self.rest + self.unit * down)
        return self.x + widening * self._outwards, y

    def lines(self, pose: Pose) -> tuple[np.ndarray, np.ndarray]:
        """Where each line crosses each column of the frame: the height, and its source x + iy."""
        x, y = self.moved(pose)
        sources = self.x + 1j * self.rest
        return (
            np.array([np.interp(self.x, *line) for line in zip(x, y, strict=True)]),
            np.array([np.interp(self.x, *line) for line in zip(x, sources, strict=True)]),
        )


_MOUTH = np.array([0, 0.4, 1, 1, 1, 0.9, 0.3, 0, 0])[:, None]
"""The share of a smile's lift that each line takes."""
