"""Find a face and follow its 468 landmarks, with MediaPipe's face models.

Points are (x, y) in the pixels of the upright frame; "left" is the picture's left.
"""

import cmath
import math
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from avtts.geometry import Pose, pose_matrix
from avtts.media.frames import Frame

MODELS = Path(__file__).with_name("models")

# fmt: off
# Each lip contour runs: left corner, upper lip, right corner (position 10), lower lip.
OUTER_LIP = [61, 185, 40, 39, 37, 0, 267, 269, 270, 409,
             291, 375, 321, 405, 314, 17, 84, 181, 91, 146]
INNER_LIP = [78, 191, 80, 81, 82, 13, 312, 311, 310, 415,
             308, 324, 318, 402, 317, 14, 87, 178, 88, 95]
# The points that the lips model refines, in the order of its output.
REFINED = np.array([
    61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291, 185, 40, 39, 37, 0, 267, 269, 270, 409,
    78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308, 191, 80, 81, 82, 13, 312, 311, 310, 415,
    76, 77, 90, 180, 85, 16, 315, 404, 320, 307, 306, 184, 74, 73, 72, 11, 302, 303, 304, 408,
    62, 96, 89, 179, 86, 15, 316, 403, 319, 325, 292, 183, 42, 41, 38, 12, 268, 271, 272, 407,
])
JAW_LINE = [132, 58, 172, 136, 149, 148, 152, 377, 378, 365, 397, 288, 361]
# fmt: on
LEFT_EYE, RIGHT_EYE = 33, 263  # outer corners
UPPER_LIP, LOWER_LIP = 13, 14  # middles of the inner edges
LEFT_CORNER, RIGHT_CORNER = 61, 291
CHIN = 152

DETECTOR_PIXELS, MESH_PIXELS, LIPS_PIXELS = 128, 192, 16
MOUTH_CROP = 80, 64  # the part of the mesh model's picture on which the lips' features depend
FEATURE_STRIDE = 4  # pixels of that picture
MARGIN = 1.5  # A model sees this much more than the face, or than the lips.
SMALLEST_TILE = 400  # pixels; a face too small to find in such a tile is too small to use
SEARCH_EVERY = 5  # frames between searches while the face is lost
SIZE_CHANGE = 1.3  # A face this much smaller than the one just lost is someone behind it.

_threads = threading.local()


class Region(NamedTuple):
    """A square of a frame."""

    centre: np.ndarray
    side: float
    angle: float = 0.0

    def view(self, pixels: int) -> np.ndarray:
        """The 3x3 map into the frame from a crop of the region, `pixels` wide."""
        turn = cmath.rect(self.side, self.angle)
        return pose_matrix(turn / pixels, complex(*self.centre) - turn * (0.5 + 0.5j))


class Tracker:
    """Follows one face through consecutive frames: the largest one in the first frame with any."""

    def __init__(self) -> None:
        self._region: Region | None = None
        self._missed = 0

    def track(self, frame: Frame) -> np.ndarray | None:
        """The face's landmarks, of shape (468, 2), or None if it is not in this frame."""
        last = self._region
        points = landmarks(frame, last) if last else None
        if last and points is not None:
            self._region = region_around(points)
            if not self._missed and _coincide(self._region, last):
                return points
            points = landmarks(frame, self._region)  # After a cut the first reading is poor.
        if points is None and self._missed % SEARCH_EVERY == 0:
            points = find_face(frame, last.side / SIZE_CHANGE if last else 0.0)
        if points is None:
            self._region, self._missed = last, self._missed + 1
        else:
            self._region, self._missed = region_around(points), 0
        return points

    def expect(self, points: np.ndarray) -> None:
        """Go on from a later frame, in which the face had these landmarks."""
        self._region, self._missed = region_around(points), 0


def eye_distance(points: np.ndarray) -> np.ndarray:
    """Pixels between the outer eye corners, for landmarks of shape (..., 468, 2)."""
    return np.linalg.norm(points[..., LEFT_EYE, :] - points[..., RIGHT_EYE, :], axis=-1)


def opening(points: np.ndarray) -> np.ndarray:
    """The gap between the inner lips over the eye distance, for landmarks (..., 468, 2)."""
    gap = np.linalg.norm(points[..., UPPER_LIP, :] - points[..., LOWER_LIP, :], axis=-1)
    return gap / eye_distance(points)


def find_face(frame: Frame, smallest: float = 0.0) -> np.ndarray | None:
    """The landmarks of the largest face whose region is at least `smallest` pixels wide."""
    for tiles in _tilings(*frame.size):
        regions = [region for tile in tiles for region in detect(frame, tile)]
        for region in sorted(regions, key=lambda region: -region.side):
            points = landmarks(frame, region)
            if points is not None and region_around(points).side >= smallest:
                return landmarks(frame, region_around(points))
    return None


def find_faces(frame: Frame) -> list[np.ndarray]:
    """The landmarks of every face, the largest first."""
    faces: list[np.ndarray] = []

    def is_new(region: Region) -> bool:
        known = map(region_around, faces)
        return all(math.dist(region.centre, other.centre) > other.side / 3 for other in known)

    for tiles in _tilings(*frame.size):
        for region in filter(is_new, (region for tile in tiles for region in detect(frame, tile))):
            points = landmarks(frame, region)
            points = None if points is None else landmarks(frame, region_around(points))
            if points is not None and is_new(region_around(points)):
                faces.append(points)
    return sorted(faces, key=lambda points: -eye_distance(points))


def detect(frame: Frame, tile: Region) -> Iterator[Region]:
    """The regions of the faces in an upright square of the frame."""
    view = tile.view(DETECTOR_PIXELS)
    image = frame.crop_rgb(view, (DETECTOR_PIXELS, DETECTOR_PIXELS))
    x, y = (view[axis, 2] + view[axis, axis] * np.arange(DETECTOR_PIXELS) for axis in (0, 1))
    image[(y < 0) | (y >= frame.size[1])] = image[:, (x < 0) | (x >= frame.size[0])] = 0
    blob = cv2.dnn.blobFromImage(image, 1 / 127.5, mean=(127.5,) * 3)
    boxes, logits = _run("face_detector", blob, "boxes", "scores")
    found = np.flatnonzero(logits.ravel() >= 0)
    scores = 1 / (1 + np.exp(-logits.ravel()[found]))
    boxes = boxes.reshape(-1, 8, 2)[found, :4]  # centre, size, left eye, right eye
    boxes[:, [0, 2, 3]] += _ANCHORS[found, None]
    while len(scores):
        same = _overlap(boxes, boxes[scores.argmax()]) > 0.3
        same[scores.argmax()] = True
        centre, size, left, right = np.average(boxes[same], axis=0, weights=scores[same])
        side = MARGIN * size.max() * tile.side / DETECTOR_PIXELS
        yield Region(view[:2, :2] @ centre + view[:2, 2], side, _angle(left, right))
        boxes, scores = boxes[~same], scores[~same]


def landmarks(frame: Frame, region: Region) -> np.ndarray | None:
    """The landmarks of the face in a region, or None if there is none."""
    view = region.view(MESH_PIXELS)
    mesh, presence, features = _run_mesh(frame, view)
    if presence.item() < 0:
        return None
    points = mesh.reshape(-1, 3)[:, :2].astype(float)
    points[REFINED] = _refine_lips(points[REFINED], features[0])
    return points @ view[:2, :2].T + view[:2, 2]


def rough_landmarks(frame: Frame, before: np.ndarray) -> np.ndarray | None:
    """Landmarks whose lips are not refined, of a face that is still about where it was `before`."""
    view = (region := region_around(before)).view(MESH_PIXELS)
    mesh, presence, _ = _run_mesh(frame, view)
    points = mesh.reshape(-1, 3)[:, :2] @ view[:2, :2].T + view[:2, 2]
    return points if presence.item() >= 0 and _coincide(region_around(points), region) else None


def lips_near(frame: Frame, lips: np.ndarray, region: Region) -> np.ndarray:
    """The `REFINED` points, from a guess at them, for a fifth of the work of `landmarks`.

    Points are complex here. The face's region gives only its size and angle.
    """
    turn = cmath.rect(region.side / MESH_PIXELS, region.angle)
    corner = lips.mean() - turn * complex(*MOUTH_CROP) / 2
    blob = cv2.dnn.blobFromImage(frame.crop_rgb(pose_matrix(turn, corner), MOUTH_CROP), 1 / 255)
    (features,) = _run("mouth_features", blob, "features")
    guess = ((lips - corner) / turn).view(float).reshape(-1, 2)
    return _refine_lips(guess, features[0]).view(complex).ravel() * turn + corner


def certainty(frame: Frame, points: np.ndarray) -> float:
    """The mesh model's log odds that these landmarks lie on a face."""
    return _run_mesh(frame, region_around(points).view(MESH_PIXELS))[1].item()


def landmarks_at(frame: Frame, pose: Pose) -> np.ndarray | None:
    """The landmarks of a face whose pose is known."""
    middle = pose[1] + 0.45j * pose[0]
    guess = Region(np.array([middle.real, middle.imag]), 2.8 * abs(pose[0]), cmath.phase(pose[0]))
    points = landmarks(frame, guess)
    return None if points is None else landmarks(frame, region_around(points))


def region_around(points: np.ndarray) -> Region:
    """Where to look for a face whose landmarks were last here."""
    across = np.ascontiguousarray(points.T)
    low, high = across.min(axis=1), across.max(axis=1)
    angle = _angle(points[LEFT_EYE], points[RIGHT_EYE])
    return Region((low + high) / 2, MARGIN * (high - low).max(), angle)


def _coincide(region: Region, other: Region) -> bool:
    apart = math.dist(region.centre, other.centre) + abs(region.side - other.side)
    return apart < 0.06 * region.side


def _refine_lips(lips: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Run the lips model on the mesh model's features (channels, rows, columns) at the mouth."""
    rotation = _rotation(_angle(lips[0], lips[10]))  # from corner to corner
    level = rotation.T @ lips.T / FEATURE_STRIDE
    low, high = level.min(axis=1), level.max(axis=1)
    axes = rotation * (MARGIN * (high - low) / LIPS_PIXELS)
    origin = rotation @ (low + high) / 2 - axes.sum(axis=1) * (LIPS_PIXELS / 2)
    # One tall picture of all the channels is sampled in one call.
    channels, rows, columns = features.shape
    x, y = (axes @ _LIPS_GRID + origin[:, None] - 0.5).astype(np.float32)
    tops = rows * np.arange(channels, dtype=np.float32)[:, None]
    x, y = np.tile(x.clip(0, columns - 1), (channels, 1)), y.clip(0, rows - 1) + tops
    crop = cv2.remap(features.reshape(-1, columns), x, y, cv2.INTER_LINEAR)
    (refined,) = _run("lips", crop.reshape(1, channels, LIPS_PIXELS, LIPS_PIXELS), "lips")
    return refined.reshape(-1, 2) @ axes.T + FEATURE_STRIDE * origin


def _tilings(width: int, height: int) -> Iterator[list[Region]]:
    """The whole frame, then ever smaller overlapping squares: the detector misses small faces."""
    side = float(max(width, height))
    yield [Region(np.array([width, height]) / 2, side)]
    while (side := side / 2) >= SMALLEST_TILE:
        columns, rows = (
            np.linspace(side / 2, length - side / 2, int(np.ceil(1.5 * (length / side - 1))) + 1)
            if length > side
            else [length / 2]
            for length in (width, height)
        )
        yield [Region(np.array([x, y]), side) for y in rows for x in columns]


def _run_mesh(frame: Frame, view: np.ndarray) -> tuple[np.ndarray, ...]:
    blob = cv2.dnn.blobFromImage(frame.crop_rgb(view, (MESH_PIXELS, MESH_PIXELS)), 1 / 255)
    return _run("face_mesh", blob, "mesh", "presence", "features")


def _run(model: str, blob: np.ndarray, *outputs: str) -> tuple[np.ndarray, ...]:
    """Run a model. Each thread loads its own copy once, since a network holds its input."""
    if not hasattr(_threads, model):
        weights = np.fromfile(MODELS / f"{model}.onnx", np.uint8)
        setattr(_threads, model, cv2.dnn.readNetFromONNX(weights))
    network = getattr(_threads, model)
    network.setInput(blob)
    return tuple(network.forward(list(outputs)))


def _overlap(boxes: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Intersection over union, for boxes given as (centre, size, ...)."""
    low = np.maximum(boxes[:, 0] - boxes[:, 1] / 2, box[0] - box[1] / 2)
    high = np.minimum(boxes[:, 0] + boxes[:, 1] / 2, box[0] + box[1] / 2)
    shared = (high - low).clip(0).prod(axis=1)
    return shared / (boxes[:, 1].prod(axis=1) + box[1].prod() - shared)


def _cell_centres(cells: int, step: int) -> np.ndarray:
    """(x, y) of the cells of a square grid, row by row."""
    return (np.indices((cells, cells))[::-1].reshape(2, -1).T + 0.5) * step


def _angle(left: np.ndarray, right: np.ndarray) -> float:
    return math.atan2(right[1] - left[1], right[0] - left[0])


def _rotation(angle: float) -> np.ndarray:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos, -sin], [sin, cos]])


_ANCHORS = np.vstack([_cell_centres(16, 8).repeat(2, 0), _cell_centres(8, 16).repeat(6, 0)])
_LIPS_GRID = _cell_centres(LIPS_PIXELS, 1).T
