"""Planes that are warped four samples at a time."""

import numpy as np
import pytest

from avtts.face.quads import ChromaRows, Quads, quad_places
from avtts.face.wall import Wall
from avtts.face.warp import halve
from avtts.media.colour import joined

PIXELS = np.mgrid[:40, :60][::-1].astype(np.float32)


def noise(seed):
    return np.random.default_rng(seed).integers(0, 256, PIXELS.shape[1:], np.uint8)


def places_of(pixels):
    return quad_places(np.array([halve(axis) for axis in pixels]))


def warped(quads, pixels):
    quads.warp(places_of(pixels), plane := np.empty(pixels.shape[1:], np.uint8))
    return plane


def test_a_plane_at_rest_is_exact_and_so_is_one_that_moves_by_whole_pixels():
    plane = noise(0)
    assert np.array_equal(warped(Quads(plane), PIXELS), plane)
    moved = warped(Quads(plane), PIXELS + np.float32([[[3]], [[1]]]))
    assert np.array_equal(moved[:-2, :-4], plane[1:-1, 3:-1])


@pytest.mark.parametrize("shift", [0.25, 0.5, 1.6])
def test_fine_lines_keep_their_place_and_contrast_as_a_head_rolls(shift):
    def lines(x, y):
        return 128 + 50 * np.sin(x * 0.9) + 50 * np.cos(y * 0.7)

    x, y = PIXELS
    places = np.array([x + shift - 0.03 * y, y - shift + 0.03 * x])
    seen = warped(Quads(lines(x, y).round().astype(np.uint8)), places)
    assert abs(seen - lines(*places))[6:-6, 6:-6].max() < 3.5


@pytest.mark.parametrize("part", [np.s_[4:30, 10:50], np.s_[16:40, 0:30]])
def test_a_change_is_taken_up_and_leaves_no_trace_once_undone(part):
    plane, between = noise(0), PIXELS + np.float32(0.3)
    quads, before = Quads(plane), plane.copy()
    plane[part][8:-8, 8:-8] = 7
    for _ in range(2):
        quads.refresh(part)
        assert np.array_equal(warped(quads, between), warped(Quads(plane), between))
        plane[:] = before


@pytest.mark.parametrize("rows", [1, 19, 20])
def test_chroma_of_any_height_is_exact_at_rest_and_moves_half_as_far(rows):
    u, v = noise(0)[:rows, :30], noise(1)[:rows, :30]
    for step in (0, 1):
        seen = np.empty((2, rows, 30), np.uint8)
        ChromaRows(u, v).warp(places_of(PIXELS[:, : 2 * rows] + 2 * step), *seen)
        assert np.array_equal(
            seen[:, : rows - step, : 30 - step], np.array([u, v])[:, step:, step:]
        )


def test_the_wall_comes_back_beyond_a_margin_and_a_picture_at_rest_is_unchanged():
    still, moved = ([noise(n), halve(noise(n + 1)), halve(noise(n + 2))] for n in (0, 3))
    wall = Wall(joined(still), np.uint8(255 * (PIXELS[0] < 20)), 100)
    at_rest, seen = ([plane.copy() for plane in each] for each in (still, moved))
    for planes in (at_rest, seen):
        wall.restore(planes, np.s_[0:40, 0:60])
    assert np.array_equal(joined(at_rest), joined(still))
    for plane, person, behind, step in zip(seen, moved, still, (1, 2, 2), strict=True):
        assert np.array_equal(plane[:, : 24 // step], person[:, : 24 // step])
        assert np.array_equal(plane[:, 34 // step :], behind[:, 34 // step :])
