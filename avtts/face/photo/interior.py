"""The inside of the mouth, in layers from the back: cavity, tongue, lower teeth, upper teeth.

Lengths are in eye spans, from the middle of the seam of the shut lips. Colours are float32 YUV.
"""

from typing import NamedTuple

import cv2
import numpy as np

from avtts.face.landmarks import Landmarks, ramp
from avtts.face.photo import teeth
from avtts.face.photo.articulation import Articulation
from avtts.face.photo.lips import Lips
from avtts.media.colour import YUV_FROM_RGB

UPPER_TIPS = 0.028
"""How far the upper teeth hang below the seam."""
OVERBITE = 0.012
BLACK = np.array([16, 128, 128], np.float32)
_EYE_STARTS, _EYE_ENDS = [33, 362], [133, 263]
_CHEEKS = [50, 280, 4, 151, 205, 425]


class Palette(NamedTuple):
    shadow: np.ndarray
    tongue: np.ndarray
    enamel: np.ndarray
    seam: np.ndarray


def find_palette(yuv: np.ndarray, face: Landmarks, lips: Lips) -> Palette:
    """The mouth's colours in the photo's light, judged from its lips, skin and eyes."""
    lip = face.sample(yuv, lips.x[None], (lips.lower_edge + lips.lower_border)[None] / 2)[0]
    lip = np.median(lip[len(lip) // 4 : -len(lip) // 4], axis=0) - BLACK
    cheeks = face.points[None, _CHEEKS]
    skin = np.median(face.sample(yuv, cheeks.real, cheeks.imag)[0], axis=0) - BLACK
    eyes = np.linspace(face.points[_EYE_STARTS], face.points[_EYE_ENDS], 24) - 0.012j
    whites = face.sample(yuv, eyes.real, eyes.imag).reshape(-1, 3)
    white = np.median(whites[whites[:, 0].argsort()[-10:]], axis=0) - BLACK
    light = np.clip(max(1.15 * white[0], 1.2 * skin[0]), 70, 205) / 205
    colourful = np.array([1, *[min(np.hypot(*lip[1:]) / 14, 1)] * 2])

    def lit(red: int, green: int, blue: int) -> np.ndarray:
        return (YUV_FROM_RGB[:3] @ [red, green, blue, 1] - BLACK) * light * colourful

    cast = np.multiply(white, [0, 0.5, 0.3]) + np.multiply(skin, [0, 0.15, 0.1])
    seam = [0.3 + 0.45 * float(ramp(face.pixel, 0.005, 0.015)), 0.8, 0.8] * lip
    tongue = 0.7 * lit(200, 104, 108) + 0.3 * lip + 0.4 * cast
    colours = lit(58, 20, 21) + 0.15 * cast, tongue, lit(238, 231, 222) + cast, seam
    return Palette(*((colour + BLACK).astype(np.float32) for colour in colours))


class Interior:
    """Paints the mouth as it would look with no lips in the way."""

    def __init__(
        self, palette: Palette, own: np.ndarray | None, arch: np.ndarray, places: np.ndarray
    ) -> None:
        """`own` is the photo's row of teeth, and `arch` the drop of the bite at each `teeth.X`.

        `places` are the x and y of the pixels to be painted.
        """
        x, y = places
        own = None if own is None else _out_of_shade(own, palette.enamel)
        enamel = palette.enamel if own is None else teeth.enamel_of(own)
        upper = teeth.drawn_row(teeth.UPPER, enamel, palette.shadow)
        lower = teeth.drawn_row(teeth.LOWER, enamel, palette.shadow)
        lower[..., :3] = 0.76 * lower[..., :3] + 0.16 * palette.tongue + 0.08 * palette.shadow
        pixel = float(np.hypot(*(places[:, 0, 1] - places[:, 0, 0])))
        upper, self._lower = (
            cv2.GaussianBlur(row, (0, 0), 0.55 * pixel / teeth.STEP) for row in (upper, lower)
        )
        upper = upper if own is None else teeth.completed(own, upper)
        self._x = x
        self._below_bite = y - UPPER_TIPS - np.interp(x, teeth.X, arch).astype(np.float32)
        self._upper = _layers(teeth.sample(upper, x, self._below_bite))
        self._hinge = 0.86 - 3.5 * x**2
        """The share of the jaw's drop that shows: the back teeth are nearer to its hinge."""
        grain = np.random.default_rng(0).normal(size=x.shape).astype(np.float32)
        grain = cv2.GaussianBlur(grain, (0, 0), max(0.003 / pixel, 0.6))
        groove = 1 - 0.14 * np.exp(-((x / 0.022) ** 2))
        self._tongue_light = ramp(abs(x), 0.3, 0.02) * groove * (1 + 0.1 * grain)
        self._shadow, self._tongue = palette.shadow[:, None, None], palette.tongue[:, None, None]

    def paint(
        self, mouth: Articulation, part: tuple[slice, slice], upper: np.ndarray, lower: np.ndarray
    ) -> np.ndarray:
        """(3, rows, columns) YUV of a part of the pixels.

        `upper` and `lower` are each pixel's distances from the lips, which cast shadows.
        """
        x, y, shadow = self._x[part], self._below_bite[part], self._shadow
        jaw = max(mouth.jaw, 0)
        up, out, tuck = (min(max(v, 0), 1) for v in (mouth.tongue_up, mouth.tongue_out, mouth.tuck))

        # The tongue is a dome that comes out of the dark, and is lightest at its tip.
        dome = y - (0.2 * jaw * (1 - up) - 0.035 * up) - (0.7 + 2.8 * up) * x * x
        light = ramp(dome, -0.01, 0.018) * (0.3 + 0.25 * up + 0.58 * ramp(dome, 0, 0.055))
        cheeks = 0.24 * ramp(lower, 0.05, 0)  # They catch some light just inside the lips.
        light = np.maximum(light * self._tongue_light[part], cheeks)
        picture = shadow + (self._tongue - shadow) * light
        picture[0] -= 0.35 * (shadow[0] - BLACK[0]) * ramp(light, 0.3, 0)

        colour, opacity = _layers(
            teeth.sample(self._lower, x, jaw * self._hinge[part] - OVERBITE - y)
        )
        colour = shadow + (colour - shadow) * (0.55 + 0.45 * ramp(y, -0.002, 0.022))
        picture += (colour - picture) * (opacity * (1 - tuck))

        out *= float(ramp(mouth.opening, 0.11, 0.08))  # In a wide gap the tip would seem to float.
        if out > 0.02:
            reach = (x / 0.135) ** 2 + (y / (0.012 + 0.055 * out)) ** 2
            light = (0.7 + 0.4 * ramp(y, -0.005, 0.02)) * (1 - 0.25 * reach)
            opacity = ramp(reach, 1.05, 0.75) * float(ramp(out, 0, 0.5))
            picture += (shadow + (self._tongue - shadow) * light - picture) * opacity
        picture += (self._upper[0][:, *part] - picture) * self._upper[1][part]

        light = (0.62 + 0.38 * ramp(upper, -0.004, 0.024)) * (
            0.8 + 0.2 * ramp(lower, -0.004, 0.012)
        )
        light *= 0.35 + 0.65 * ramp(upper + lower, 0, 0.05 - 0.028 * tuck)
        light *= 1 - 0.8 * float(ramp(mouth.rounding, 0.35, 1))
        return shadow + (picture - shadow) * light


def _out_of_shade(row: np.ndarray, enamel: np.ndarray) -> np.ndarray:
    """Teeth that the photo shows in the shadow of the lips, lit as open lips leave them."""
    row = row.copy()
    row[..., 0] *= np.clip(0.9 * enamel[0] / teeth.enamel_of(row)[0], 1, 1.3)
    return row.clip(0, 250)


def _layers(row: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(3, rows, columns) colours and (rows, columns) opacity, from samples of a row of teeth."""
    layers = np.ascontiguousarray(row.transpose(2, 0, 1))
    return layers[:3], layers[3]
