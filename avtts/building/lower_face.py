"""The lower face of the background: held still, and marked out for the patch."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from avtts.geometry import CHIN, FIELD, JAW, NOSE, OUTER, PATCH, Pose, Square, view_between
from avtts.media.colour import interleave, planes, subsample
from avtts.media.frames import Frame, warp

FIELD_PIXELS = 128
UPPER_FACE, UPPER_PIXELS = Square(-0.7 - 0.5j, 1.4), 112
# The nose, and the cheeks under the eyes.
SKIN_MARKS = np.array([0.05j, 0.2j, 0.35j, *np.outer([-1, 1], [0.1, 0.2, 0.3, 0.4]).ravel() + 0.3j])


class StillJaw:
    """Lays the lower face of one frame on others, so that their speech does not show."""

    def __init__(self, picture: np.ndarray, pose: Pose, mesh: np.ndarray) -> None:
        self._yuv, self._pose = interleave(picture), pose
        places = FIELD.positions(FIELD_PIXELS)
        nose = mesh[NOSE].imag.mean()
        border = np.minimum(1 - abs(places.real), FIELD.corner.imag + FIELD.side - places.imag)
        self._mask = (
            _ramp(places.imag, nose - 0.3, nose - 0.02)
            * _ramp(_depth_in_face(mesh), -0.45, -0.2)
            * _ramp(border, 0.02, 0.2)
        ).astype(np.float32)

    def lay_on(self, picture: np.ndarray, pose: Pose) -> np.ndarray:
        yuv = interleave(picture)
        size = yuv.shape[1], yuv.shape[0]
        mask = warp(self._mask, view_between(pose, FIELD.pose(FIELD_PIXELS)), size)
        left, top, width, height = cv2.boundingRect((mask > 0).view(np.uint8))
        box = np.s_[top : top + height, left : left + width]
        view = view_between((pose[0], pose[1] - complex(left, top)), self._pose)
        jaw = warp(self._yuv, view, (width, height), cv2.INTER_CUBIC)
        yuv[box] = cv2.blendLinear(jaw, yuv[box], mask[box], 1 - mask[box])
        return subsample(yuv)


def exact_poses(pictures: Sequence[np.ndarray], poses: np.ndarray, still: int) -> np.ndarray:
    """The poses, corrected by following the skin of the upper face from frame `still`.

    Landmarks slip by half a pixel in a blink or a syllable, and the whole jaw would slip with them.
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
