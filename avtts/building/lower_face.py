"""The lower face of the background: marked out for the patch."""

import cv2
import numpy as np

from avtts.geometry import CHIN, FIELD, JAW, NOSE, OUTER, PATCH

FIELD_PIXELS = 128


def fields(mesh: np.ndarray, compact: bool) -> np.ndarray:
    """The patch's opacity, and the pull of the jaw, on a face with this mesh.

    The patch stays inside the outline of the face and clear of the nose, so that nothing behind
    or below the speaker comes with it. The outline is the background's, pulled along by the jaw.
    A compact patch has lost the grain of the skin, so it gives way to the background sooner.
    """
    places = FIELD.positions(FIELD_PIXELS)
    depth = _depth_in_face(mesh)
    nose, chin, mouth = mesh[NOSE], mesh[CHIN], mesh[OUTER].mean()
    across = abs(places.real - nose.real.mean())
    beside_nose = _ramp(across, 0.2, 0.42)
    top = np.interp(places.real, nose.real, nose.imag) - 0.12 * beside_nose
    near_chin = _ramp(places.imag, mouth.imag + 0.1, chin.imag - 0.1)
    from_middle = places - PATCH.corner - PATCH.side * (0.5 + 0.5j)
    in_patch = PATCH.side / 2 - np.maximum(abs(from_middle.real), abs(from_middle.imag))
    opacity = (
        _ramp(depth + 0.05 * near_chin, 0.03, 0.19)
        * _ramp((places.imag - top) / (0.09 + 0.16 * beside_nose), 0, 1)
        * _ramp(in_patch, 0, 0.08)
    )
    if compact:
        lips = mesh[OUTER]
        reach = np.ptp(lips.real) / 2 + 0.13, lips.imag.max() - mouth.imag + 0.14
        x, y = (places - mouth).real / reach[0], (places - mouth).imag / reach[1]
        opacity *= _ramp(np.cbrt(abs(x) ** 3 + abs(y) ** 3), 1.4, 0.95)
    pull = (
        _ramp(places.imag, mouth.imag - 0.1, chin.imag - 0.15)
        * _ramp(depth, -0.3, 0)
        * _ramp(abs(places.real - chin.real), 0.75, 0.15)
    )
    return (255 * np.array([opacity, pull])).round().astype(np.uint8)


def _depth_in_face(mesh: np.ndarray) -> np.ndarray:
    """For each pixel of FIELD, how far inside the jaw line it is; negative outside."""
    scale, shift = FIELD.pose(FIELD_PIXELS)
    jaw = mesh[JAW]
    outline = np.array([jaw[0] - 2j, *jaw, jaw[-1] - 2j]) * scale + shift
    polygon = outline.astype(np.complex64).view(np.float32).reshape(-1, 2)
    steps = range(FIELD_PIXELS)
    depth = [[cv2.pointPolygonTest(polygon, (x, y), True) for x in steps] for y in steps]
    return np.array(depth) / scale


def _ramp(values: np.ndarray, zero: float, one: float) -> np.ndarray:
    """A smooth step from 0 at `zero` to 1 at `one`."""
    share = ((values - zero) / (one - zero)).clip(0, 1)
    return share * share * (3 - 2 * share)
