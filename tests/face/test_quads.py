"""Luma that is warped four pixels at a time."""

import cv2
import numpy as np
import pytest

from avtts.face.plate import lay_person
from avtts.face.quads import QUAD, FineQuads, quads_of, unpack
from avtts.face.warp import halve, in_chroma

PIXELS = np.mgrid[:40, :60][::-1].astype(np.float32)


def noise(seed):
    return np.random.default_rng(seed).integers(0, 256, PIXELS.shape[1:], np.uint8)


def warped(fine, places):
    plane = np.empty(places.shape[1:], np.uint8)
    unpack(fine.read(QUAD * in_chroma(np.array([halve(axis) for axis in places]))), plane)
    return plane


def test_a_plane_at_rest_is_exact_and_so_is_one_that_moves_by_whole_pixels():
    plane = noise(0)
    assert np.array_equal(warped(FineQuads(plane), PIXELS), plane)
    moved = warped(FineQuads(plane), PIXELS + np.float32([[[3]], [[1]]]))
    assert np.array_equal(moved[:-2, :-4], plane[1:-1, 3:-1])


@pytest.mark.parametrize("shift", [0.25, 0.5, 1.6])
def test_fine_lines_keep_their_place_and_contrast_as_a_head_rolls(shift):
    def lines(x, y):
        return 128 + 50 * np.sin(x * 0.9) + 50 * np.cos(y * 0.7)

    x, y = PIXELS
    places = np.array([x + shift - 0.03 * y, y - shift + 0.03 * x])
    seen = warped(FineQuads(lines(x, y).round().astype(np.uint8)), places)
    assert abs(seen - lines(*places))[6:-6, 6:-6].max() < 3.5


@pytest.mark.parametrize("part", [np.s_[4:30, 10:50], np.s_[16:40, 0:30]])
def test_a_change_is_taken_up_and_leaves_no_trace_once_undone(part):
    plane, between = noise(0), PIXELS + np.float32(0.3)
    fine, before = FineQuads(plane), plane.copy()
    plane[part][8:-8, 8:-8] = 7
    for _ in range(2):
        fine.refresh(part)
        assert np.array_equal(warped(fine, between), warped(FineQuads(plane), between))
        plane[:] = before


@pytest.mark.parametrize("opacity", [halve(noise(2)), np.repeat(np.uint8([[0, 255]] * 20), 15, 1)])
def test_the_person_is_mixed_with_the_plate_by_their_opacity(opacity):
    person, plate = quads_of(noise(0)), quads_of(noise(1))
    share = opacity[..., None] / 255
    expected = share * person + (1 - share) * plate
    lay_person([person, red := np.full_like(opacity, 200)], opacity, [plate, 0 * red])
    assert abs(person - expected).max() < 0.51
    assert np.array_equal(red, cv2.threshold(opacity, 127, 200, cv2.THRESH_BINARY)[1])
