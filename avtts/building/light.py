"""Undo fades, flicker and changes of exposure within a run of pictures.

A picture's light is a row of four numbers: the means of Y, U and V, and the contrast of Y.
The contrast tells a fade, which scales the levels, from a change that only lifts them.
"""

import cv2
import numpy as np

from avtts.media.colour import planes

BLACK = 16
FADED = 0.7
"""Pictures with less than this share of the bright ones' light have no say in what is usual."""
MOST_GAIN = 2.2
"""A picture that needs more has lost too much of its detail."""


def measure_light(picture: np.ndarray, part: tuple[slice, slice] = np.s_[:, :]) -> np.ndarray:
    """The light of a small yuv420p picture. Its means are those of `part` of the chroma's grid."""
    y, u, v = planes(picture)
    y = cv2.resize(y, u.shape[::-1], interpolation=cv2.INTER_AREA)
    means = [cv2.mean(plane[part])[0] for plane in (y, u, v)]
    return np.array([*means, cv2.meanStdDev(y)[1].item() + 0.1])


def usual_light(lights: np.ndarray) -> np.ndarray:
    """The light between a run's fades, and in the middle of its flicker."""
    level = (lights[:, 0] - BLACK).clip(0)
    return np.median(lights[level >= FADED * np.quantile(level, 0.9)], axis=0)


def departure(lights: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """How far each light's means are from the usual ones, as a share of the usual brightness."""
    return abs(lights[..., :3] - usual[:3]).max(axis=-1) / max(usual[0] - BLACK, 1)


def is_lost(light: np.ndarray, usual: np.ndarray) -> bool:
    """Whether a picture has faded, to black or to white, beyond repair."""
    return bool(usual[3] > MOST_GAIN * light[3])


def relit(picture: np.ndarray, light: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """A yuv420p picture that was in `light`, as it would be in the usual light."""
    gain = min(usual[3] / light[3], MOST_GAIN)
    levels = (np.arange(256) - light[:3, None]) * gain + usual[:3, None]
    tables = levels.round().clip(0, 255).astype(np.uint8)
    parts = [cv2.LUT(plane, table) for plane, table in zip(planes(picture), tables, strict=True)]
    return np.concatenate(parts, axis=None).reshape(picture.shape)


def steady_light(pictures: list[np.ndarray], tolerance: float = 0.01) -> None:
    """Bring whole pictures of one scene to their usual light, in place, unless they all have it."""
    lights = np.array([measure_light(picture) for picture in pictures])
    usual = usual_light(lights)
    if departure(lights, usual).max() > tolerance:
        for picture, light in zip(pictures, lights, strict=True):
            picture[:] = relit(picture, light, usual)
