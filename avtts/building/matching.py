"""Make the patches of each utterance fit the background, in shape and in light.

Between recordings the head nods and turns a little, and the light changes. Each is undone by a
field that is smooth over the patch and constant over the utterance, so speech itself is untouched.
"""

import cv2
import numpy as np

from avtts.building.background import Background
from avtts.building.mouths import LIGHT_PIXELS
from avtts.geometry import (
    CHIN,
    FIELD,
    INNER,
    JAW,
    MESH_POINTS,
    NOSE,
    OUTER,
    PATCH,
    quadratic,
    view_between,
)
from avtts.media.colour import RGB_FROM_YUV, YUV_FROM_RGB
from avtts.media.frames import warp
from avtts.store.pictures import MATCH

STIFFNESS = np.diag([0, 1, 1, 4, 4, 4]) * 1e-4  # keeps a field flat where nothing says otherwise
FAINTEST_LIGHT, STRONGEST_LIGHT = 0.015, 1.3  # the log gains that are worth making, and safe
FAINTEST_LIPS = 10  # levels of colour; lips that differ less from the skin are not told from it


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

        self._places = places = PATCH.positions(LIGHT_PIXELS)
        opacity = background.fields[0]
        view = view_between(PATCH.pose(LIGHT_PIXELS), FIELD.pose(len(opacity)))
        outer = mesh[OUTER]
        from_mouth = places - outer.mean()
        off_lips = np.hypot(from_mouth.real / 0.38, from_mouth.imag / 0.18) > 1
        above_chin = places.imag < mesh[CHIN].imag - 0.12  # Its shadow moves with the jaw.
        skin = warp(opacity, view, places.shape) / 255 * off_lips * above_chin
        lips = np.hypot(from_mouth.real / 0.18, from_mouth.imag / (np.ptp(outer.imag) / 2.5 + 0.02))
        self._parts = np.array([part.ravel() / part.sum() for part in (skin, lips < 1)])
        self._fit_light = _fitter(places.ravel(), skin.ravel())
        self._wanted = background.light.reshape(-1, 3) + 1.0

    def match(self, mean_mesh: np.ndarray, light: np.ndarray, shuts: bool) -> np.ndarray:
        """The record for an utterance with this mean mesh and `MouthTrack.light`.

        The colour of the lips is matched only if the mouth `shuts` in it.
        """
        shift = self._fit_shift @ (self._model.shaped_like(mean_mesh, self._mesh) - self._mesh)
        terms = quadratic(self._places)
        scale, offset = PATCH.pose(LIGHT_PIXELS)
        found = ((self._places + terms @ shift) * scale + offset).astype(np.complex64)
        own = cv2.remap(light, found.real, found.imag, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        rgb = own.reshape(-1, 3) + 1.0

        luma = YUV_FROM_RGB[0, :3]
        gain = np.log((self._wanted @ luma) / (rgb @ luma)).clip(-STRONGEST_LIGHT, STRONGEST_LIGHT)
        field = self._fit_light @ gain
        colours, wanted = self._parts @ rgb, self._parts @ self._wanted
        typical_gain = np.sqrt(self._parts[0] @ (terms.reshape(-1, 6) @ field) ** 2)
        if max(typical_gain, abs(np.log(wanted[0] / colours[0])).max()) < FAINTEST_LIGHT:
            return np.array((shift, 0, np.eye(4)[1:3]), MATCH)
        return np.array((shift, field, _recolouring(colours, wanted, shuts)), MATCH)


def _recolouring(colours: np.ndarray, wanted: np.ndarray, lips_too: bool) -> np.ndarray:
    """The matrix from (Y, U, V, 1) to (U, V) that gives skin and lips, in RGB, the wanted colours.

    It is a change of white balance, and then the least change that suits the lips as well.
    """
    (skin, lips), matrix = colours, np.eye(4)
    matrix[:3, :3] = np.diag(wanted[0] / skin)
    if lips_too:
        redness = lips - skin * (lips @ skin) / (skin @ skin)
        miss = wanted[1] * (matrix[:3, :3] @ lips).sum() / wanted[1].sum() - matrix[:3, :3] @ lips
        matrix[:3, :3] += np.outer(miss, redness) / (redness @ redness + FAINTEST_LIPS**2)
    return (YUV_FROM_RGB @ matrix @ RGB_FROM_YUV)[1:3]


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
