"""Mesh morphing after Wolberg: a mesh of curves across the face, interpolated in two passes.

From the top, the curves follow the base of the nose, the outer and inner edges of the upper lip,
the inner and outer edges of the lower lip, and the jaw. A border that does not move surrounds them.
"""

from typing import NamedTuple

import numpy as np

from avtts.geometry import INNER, JAW, MESH_POINTS, NOSE, OUTER

_POINTS = np.arange(MESH_POINTS)
_OUTER, _INNER = _POINTS[OUTER].tolist(), _POINTS[INNER].tolist()
_LEFT, _RIGHT = _OUTER[0], _OUTER[10]
CURVES = [
    _POINTS[NOSE].tolist(),
    _OUTER[:11],
    [_LEFT, *_INNER[:11], _RIGHT],
    [_LEFT, _INNER[0], *_INNER[:9:-1], _RIGHT],
    [_LEFT, *_OUTER[:9:-1]],
    _POINTS[JAW][3:-3].tolist(),
]
UPPER_INNER, LOWER_INNER = 2, 3
# In eye distances: how far beyond the ends of each curve its movement dies away, and how far above
# the first and below the last.
SIDE_REACH, TOP_REACH, BOTTOM_REACH = 0.3, 0.2, 0.35

# The curves end to end, each with a border point at both ends.
_NODES = np.concatenate([[curve[0], *curve, curve[-1]] for curve in CURVES])
_OUTWARD = np.concatenate([[-1, *[0] * len(curve), 1] for curve in CURVES])
_MOVES = _OUTWARD == 0
_CURVE = np.repeat(np.arange(len(CURVES)), [len(curve) + 2 for curve in CURVES])
_APART = 1e5  # pixels between curves, or columns, laid end to end for one call of np.interp


class Morph(NamedTuple):
    """A morph at the nodes of a grid, as arrays of shape (rows, columns)."""

    flow: np.ndarray  # complex pixels from where a node is in the first mesh to the second
    second: np.ndarray  # the share of the second picture, from 0 to 1


def morph(
    first: np.ndarray, second: np.ndarray, share: float, x: np.ndarray, y: np.ndarray, eyes: float
) -> Morph:
    """The morph that is `share` of the way between two meshes, on the grid of columns x and rows y.

    Meshes and grid are in pixels, and `eyes` is the eye distance.
    """
    change = (second - first)[_NODES]
    nodes = first[_NODES] + share * change
    along = np.maximum.accumulate(nodes.real + _OUTWARD * (SIDE_REACH * eyes) + _CURVE * _APART)
    columns = x[:, None] + np.arange(len(CURVES)) * _APART
    # Where each curve crosses each column, and how it moves there.
    heights = np.empty((len(x), len(CURVES) + 2))
    moves = np.zeros(heights.shape, complex)
    moves[:, 1:-1] = np.interp(columns, along, change * _MOVES)
    crossings = heights[:, 1:-1]
    crossings[:] = np.interp(columns, along, nodes.imag)
    heights[:, 0] = crossings[:, 0] - TOP_REACH * eyes
    heights[:, -1] = crossings[:, -1] + BOTTOM_REACH * eyes
    np.maximum.accumulate(heights, axis=1, out=heights)

    apart = np.arange(len(x))[:, None] * _APART
    flow = np.interp(y + apart, (heights + apart).ravel(), moves.ravel()).T

    # Shut lips have no inside to show, so the inside comes from each picture by its own gap.
    top, bottom = crossings[:, UPPER_INNER], crossings[:, LOWER_INNER]
    widening = (moves[:, 1 + LOWER_INNER] - moves[:, 1 + UPPER_INNER]).imag
    gap = bottom - top + 0.005 * eyes
    inner_share = (share * (gap + (1 - share) * widening) / gap).clip(0, 1)
    depth = np.minimum(y[:, None] - top, bottom - y[:, None])
    inside = (depth / (0.02 * eyes) + 0.5).clip(0, 1)
    shares = share + inside * (inner_share - share)
    return Morph(flow.astype(np.complex64, order="C"), shares.astype(np.float32))
