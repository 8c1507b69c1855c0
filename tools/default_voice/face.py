"""Draw the portrait with its mouth in any pose."""

import cv2
import numpy as np

from avtts.media.colour import planes, subsample
from tools.default_voice.interior import Interior
from tools.default_voice.mesh import LOWER_EDGE, UPPER_EDGE, Mesh
from tools.default_voice.portrait import FINE, SIZE, Portrait
from tools.default_voice.poses import Pose


class Face:
    def __init__(self, portrait: Portrait, smile: Portrait) -> None:
        self._portrait = portrait
        mesh = self._mesh = Mesh(portrait)
        seam = float(np.interp(mesh.centre, mesh.x, mesh.rest[UPPER_EDGE]))
        self._interior = Interior(smile, mesh.centre, seam, mesh.unit)
        pixels = np.arange(SIZE)
        self._still = subsample(portrait.sample(pixels, pixels[:, None]))
        # With the columns laid end to end, one interpolation serves them all.
        self._starts = 2.0 * SIZE * np.arange(len(mesh.x))
        self._pixels = (self._starts[:, None] + pixels[mesh.rows]).ravel()

    def draw(self, pose: Pose) -> np.ndarray:
        """A yuv420p frame. Only the lower face differs from the portrait."""
        frame = self._still.copy()
        if not any(pose):
            return frame
        heights, sources = self._mesh.lines(pose)
        patch = self._warped(heights, sources)
        if pose.opening > 0:
            self._open(patch, pose, heights)
        rows, columns = self._mesh.rows, self._mesh.columns
        for whole, part in zip(planes(frame), planes(subsample(patch)), strict=True):
            step = SIZE // len(whole)
            whole[rows.start // step :, columns.start // step : columns.stop // step] = part
        return frame

    def _warped(self, heights: np.ndarray, sources: np.ndarray) -> np.ndarray:
        fine = (sources + 0.5 + 0.5j) * FINE - (0.5 + 0.5j)
        places = np.interp(self._pixels, (heights + self._starts).T.ravel(), fine.T.ravel())
        grid = places.view(float).astype(np.float32).reshape(len(self._starts), -1, 2)
        return cv2.remap(
            self._portrait.yuv,
            cv2.transpose(grid),
            None,
            cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_REFLECT,
        )

    def _open(self, patch: np.ndarray, pose: Pose, heights: np.ndarray) -> None:
        """Show the inside of the mouth between the edges of the lips."""
        rows, columns = self._interior.rows, self._interior.columns
        top, left = self._mesh.rows.start, self._mesh.columns.start
        across = slice(columns.start - left, columns.stop - left)
        upper, lower = heights[[UPPER_EDGE, LOWER_EDGE], across].astype(np.float32)
        y = np.r_[rows].astype(np.float32)[:, None]
        cover = np.clip((y - upper) / 1.4 + 0.6, 0, 1) * np.clip((lower - y) / 1.4 + 0.9, 0, 1)
        cover *= np.clip((lower - upper) / 2, 0, 1)
        box = patch[rows.start - top : rows.stop - top, across]
        box[:] = cv2.blendLinear(self._interior.paint(pose, upper, lower), box, cover, 1 - cover)
