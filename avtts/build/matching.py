"""Make the patches of each utterance fit the background, in shape and in light.

Between recordings the head nods and turns a little, and the light changes. Each is undone by a
field that is smooth over the patch and constant over the utterance, so speech itself is untouched.
"""

import cv2
import numpy as np

from avtts.build.background import Background
from avtts.build.mouths import LIGHT_PIXELS
from avtts.media.colour import YUV_FROM_RGB
from avtts.media.frames import warp
from avtts.store.pictures import (
    FIELD,
    INNER,
    JAW,
    MATCH,
    MESH_POINTS,
    NOSE,
    OUTER,
    PATCH,
    quadratic,
    view_between,
)

STIFFNESS = np.diag([0, 1, 1, 4, 4, 4]) * 1e-4  # keeps a field flat where nothing says otherwise
STRONGEST_LIGHT = 1.3  # the largest log gain


def articulation(meshes: np.ndarray) -> np.ndarray:
    """What speech does to meshes, as (..., 2): the gap between the lips, and their width."""
    inner, outer = meshes[..., INNER], meshes[..., OUTER]
    gap = (inner[..., 14:17] - inner[..., 4:7]).imag.mean(axis=-1)
    return np.stack([gap, abs(outer[..., 10] - outer[..., 0])], axis=-1)


class ShapeModel:
    """Learns how the mesh follows articulation, from the changes within each utterance."""

    def __init__(self) -> None:
        self._squares = np.eye(2) * 1e-6
        self._products = np.zeros((2, MESH_POINTS), complex)

    def learn(self, meshes: np.ndarray) -> None:
        changes = meshes - meshes.mean(axis=0)
        causes = articulation(meshes) - articulation(meshes).mean(axis=0)
        self._squares += causes.T @ causes
        self._products += causes.T @ changes

    def shaped_like(self, mesh: np.ndarray, other: np.ndarray) -> np.ndarray:
        """The mesh as it would be with the articulation of the other."""
        slopes = np.linalg.solve(self._squares, self._products)
        return mesh + (articulation(other) - articulation(mesh)) @ slopes


class Matcher:
    """Finds each utterance's MATCH record."""

    def __init__(self, model: ShapeModel, mesh: np.ndarray, background: Background) -> None:
        self._model, self._mesh = model, mesh
        weights = np.ones(MESH_POINTS)
        weights[JAW], weights[NOSE] = 1.5, 6
        self._fit_shift = _fitter(mesh, weights)

        self._places = PATCH.positions(LIGHT_PIXELS)
        opacity = background.fields[0]
        view = view_between(PATCH.pose(LIGHT_PIXELS), FIELD.pose(len(opacity)))
        from_mouth = self._places - mesh[OUTER].mean()
        off_lips = np.hypot(from_mouth.real / 0.36, from_mouth.imag / 0.17) > 1
        self._skin = np.sqrt(warp(opacity, view, self._places.shape) / 255) * off_lips
        self._fit_light = _fitter(self._places.ravel(), self._skin.ravel())
        self._light = background.light.astype(np.float32)

    def match(self, mean_mesh: np.ndarray, light: np.ndarray) -> np.ndarray:
        """The record for an utterance with this mean mesh and `MouthTrack.light`."""
        shift = self._fit_shift @ (self._model.shaped_like(mean_mesh, self._mesh) - self._mesh)
        scale, offset = PATCH.pose(LIGHT_PIXELS)
        found = (self._places + quadratic(self._places) @ shift) * scale + offset
        x, y = found.real.astype(np.float32), found.imag.astype(np.float32)
        own = cv2.remap(light, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE) + 1.0
        wanted = self._light + 1
        tint = np.tensordot(self._skin, wanted) / np.tensordot(self._skin, own)
        luma = YUV_FROM_RGB[0, :3]
        gain = np.log((wanted @ luma) / (own @ luma)).clip(-STRONGEST_LIGHT, STRONGEST_LIGHT)
        return np.array((shift, self._fit_light @ gain.ravel(), tint), MATCH)


def fitted_meshes(meshes: np.ndarray, match: np.ndarray) -> np.ndarray:
    """An utterance's meshes as they lie on the background, with the jaw's jitter smoothed."""
    shifted = meshes - quadratic(meshes) @ match["shift"]
    fitted = meshes - quadratic(shifted) @ match["shift"]
    jaw = np.pad(fitted[:, JAW], ((1, 1), (0, 0)), "edge")
    fitted[:, JAW] = 0.6 * jaw[1:-1] + 0.2 * (jaw[:-2] + jaw[2:])
    return fitted


def _fitter(places: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The matrix that takes values at these places to the terms of the nearest smooth field."""
    terms = quadratic(places)
    weighted = terms.T * weights / weights.sum()
    return np.linalg.solve(weighted @ terms + STIFFNESS, weighted)
