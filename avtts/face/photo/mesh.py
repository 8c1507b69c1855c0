"""The mesh of the lower face, and how the articulators move it.

Two of its lines lie on the seam of the lips, and part when the mouth opens. Lengths are in eye
spans.
"""

import numpy as np

from avtts.analysis import tracking
from avtts.face.landmarks import Landmarks, ramp, smooth
from avtts.face.photo.articulation import Articulation
from avtts.face.photo.lips import Lips

TOP, NOSE, UPPER_BORDER, UPPER_EDGE, LOWER_EDGE, LOWER_BORDER, CREASE, JAW, BEARD, NECK = range(10)
JAW_LINE = [58, 172, 136, 150, 149, 176, 148, tracking.CHIN, 377, 400, 378, 379, 365, 397, 288]
NOSE_BASE, CHEEKS = 2, [132, 361]
NARROWING, WIDENING = 0.27, 0.08
"""The change in the mouth's width when it is fully rounded, and fully spread."""
USUAL_WIDTH = 0.6
"""Of a mouth that does not smile."""
UPPER_SHARE = 0.3
"""Of the way that open lips must go to meet, the part that the upper lip goes."""
SEAM_WIDTH = 0.0015

_WITH_CORNERS = np.array([0, 0.4, 1, 1, 1, 0.9, 0.3, 0, 0, 0])[:, None]
_WITH_WIDTH = np.array([0, 0.25, 0.92, 1, 1, 0.92, 0.4, 0.06, 0, 0])[:, None]
"""The share that each line takes of the corners' rise, and of a change in the mouth's width."""


def extent(face: Landmarks) -> tuple[complex, complex]:
    """The top left and bottom right corners of what speech moves."""
    left, right = _sides(face) + np.array([-0.06, 0.06])
    top, chin = face.points[[NOSE_BASE, tracking.CHIN]].imag
    return complex(left, top - 0.22), complex(right, chin + 0.48)


def _sides(face: Landmarks) -> np.ndarray:
    """The x of the face's outline beside the mouth. A turned head hides little of its far cheek."""
    left, right = face.points[[tracking.LEFT_CORNER, tracking.RIGHT_CORNER]].real
    cheeks = face.points[CHEEKS].real
    return np.array([min(cheeks[0], left - 0.2), max(cheeks[1], right + 0.2)])


class Mesh:
    def __init__(self, face: Landmarks, lips: Lips, x: np.ndarray) -> None:
        self._x, self.middle = x, float(face.points[tracking.UPPER_LIP].real)
        left, right = lips.x[[0, -1]]
        self._smile = float(ramp(right - left, USUAL_WIDTH, USUAL_WIDTH + 0.12))
        # Each side is measured by its own width, since a turned head shows more of one.
        first, last = _sides(face)
        across = np.interp(x, [x[0], left, self.middle, right, x[-1]], [2.4, 1, 0, 1, 2.4])
        self._across = across
        self._lips = ramp(across, 1.15, 0.2)
        self._corners = ramp(across, 0.1, 1.05) * ramp(across, 2.1, 1.05)
        self._with_jaw = _jaw_shares(across)
        outwards = np.interp(x, [first + 0.04, left, right, last - 0.04], [0, -1, 1, 0])
        self._outwards = _WITH_WIDTH * smooth(outwards, x, 0.03) * (right - left) / 2
        self._outwards[NOSE] *= ramp(across, 0.3, 1.3)
        self.pictured = x + 1j * _heights(face, lips, x)
        """The mesh as the photo has it."""
        self.rest = self._shut(self.pictured)
        """The mesh with the lips shut."""

    def _shut(self, pictured: np.ndarray) -> np.ndarray:
        """The lips meet and the jaw rises. A smile eases a little, as it does when lips close."""
        x, gap = self._x, (pictured[LOWER_EDGE] - pictured[UPPER_EDGE]).imag
        widest, soft = gap.max(), smooth(gap, x, 0.04)
        down = -self._with_jaw * (0.4 * widest + 0.7 * max(widest - 0.11, 0))
        down[:CREASE] = 0
        down[UPPER_BORDER] = 0.65 * UPPER_SHARE * soft
        meeting = smooth(pictured[UPPER_EDGE].imag + UPPER_SHARE * gap, x, 0.03)
        down[UPPER_EDGE] = np.clip(meeting - pictured[UPPER_EDGE].imag, 0, gap)
        down[LOWER_EDGE] = down[UPPER_EDGE] + np.minimum(gap, SEAM_WIDTH) - gap
        down[LOWER_BORDER] = -0.92 * (1 - UPPER_SHARE) * soft
        down[CREASE] += 0.25 * down[LOWER_BORDER]
        ease = self._smile * min(widest / 0.1, 1)
        down += 0.012 * ease * self._corners * _WITH_CORNERS
        return x - 0.05 * ease * self._outwards + 1j * np.maximum.accumulate(pictured.imag + down)

    def shut_again(self) -> np.ndarray:
        """`rest` on the columns of a picture that already shows it, with one line for the seam."""
        heights = np.array([np.interp(self._x, line.real, line.imag) for line in self.rest])
        heights[[UPPER_EDGE, LOWER_EDGE]] = heights[[UPPER_EDGE, LOWER_EDGE]].mean(axis=0)
        return self._x + 1j * heights

    def movement(self, mouth: Articulation) -> np.ndarray:
        """How far each vertex is from its place at rest."""
        opening, press = max(mouth.opening, 0), min(max(-mouth.opening, 0) / 0.025, 1)
        pout, spread = min(max(mouth.rounding, 0), 1.1), max(-mouth.rounding, 0)
        spread *= 1 - 0.7 * self._smile
        jaw, tuck = max(mouth.jaw, 0), mouth.tuck

        # Rounded lips part only in the middle, around an ellipse; others nearly to the corners.
        reach = 0.95 - 0.36 * pout * ramp(opening, 0.2, 0.03) - 0.2 * ramp(opening, 0.06, 0)
        gap = np.maximum(1 - (self._across / reach) ** 2, 0) ** (
            0.85 - 0.3 * max(pout, 0.55 * ramp(opening, 0.06, 0.16))
        )
        rise = min(mouth.lift + (0.09 + 0.1 * pout) * opening, (0.5 + 0.4 * tuck) * opening)
        sag = 0.3 * jaw * ramp(opening, 0.04, 0) * (1 - tuck)  # Shut lips follow the jaw.
        sag += 0.012 * ramp(pout, 0.55, 1)

        down = self._with_jaw * jaw
        down += (
            ((0.014 + 0.012 * self._smile) * pout - 0.012 * spread) * self._corners * _WITH_CORNERS
        )
        down[UPPER_BORDER:CREASE] += sag * self._lips
        down[UPPER_EDGE] -= rise * (1 - (1 - gap) ** 1.8)
        down[LOWER_EDGE] += (opening - rise) * gap
        border = 0.5 * gap + 0.5 * self._lips
        down[UPPER_BORDER] -= (0.85 * rise + 0.014 * pout - 0.012 * press - 0.004 * spread) * border
        thinning = 0.02 * press + 0.03 * tuck + 0.008 * spread + 0.07 * opening - 0.012 * pout
        down[LOWER_BORDER] += (opening - rise) * np.maximum(border, gap) - thinning * self._lips
        down[CREASE] += 0.4 * (opening - rise - 0.85 * jaw - thinning) * self._lips

        widening = WIDENING * spread - NARROWING * pout - 0.45 * jaw * (1 - pout) + 0.02 * press
        return widening * self._outwards + 1j * down


def _heights(face: Landmarks, lips: Lips, x: np.ndarray) -> np.ndarray:
    """(lines, columns) the height of each vertex in the photo."""
    upper_border, upper, lower, lower_border = (np.interp(x, lips.x, line) for line in lips[1:])
    first, last = extent(face)
    upper_border = np.minimum(smooth(upper_border, x, 0.025), upper - 0.02) - 0.008
    lower_border = np.maximum(smooth(lower_border, x, 0.025), lower + 0.03) + 0.005
    nose = np.minimum(face.points[NOSE_BASE].imag + 0.01, smooth(upper_border, x, 0.08) - 0.05)
    jaw = smooth(np.maximum(face.contour(JAW_LINE, x), lower_border + 0.18), x, 0.04) + 0.02
    crease = 0.55 * smooth(lower_border, x, 0.08) + 0.45 * jaw
    top, neck = np.full_like(x, first.imag), np.full_like(x, last.imag)
    lines = [top, nose, upper_border, upper, lower, lower_border, crease, jaw, jaw + 0.08, neck]
    return np.maximum.accumulate(np.minimum(lines, neck))


def _jaw_shares(across: np.ndarray) -> np.ndarray:
    """The share of the jaw's drop that each vertex takes, before the lips part."""
    cheeks, chin = ramp(across, 2.35, 0.9), ramp(across, 2.35, 0.4)
    side = ramp(across, 0.1, 1.05) * cheeks
    shares = np.zeros((NECK + 1, len(across)))
    shares[NOSE] = 0.1 * ramp(across, 0.7, 1.3) * cheeks
    shares[UPPER_BORDER:CREASE] = np.outer([0.38, 0.42, 0.42, 0.48], side)
    shares[CREASE] = 0.85 * ramp(across, 2.35, 0.1)
    shares[JAW:NECK] = np.outer([0.88, 0.72], chin)
    return shares
