import json
from unittest.mock import Mock

import numpy as np
import pytest

from avtts.analysis import tracking
from avtts.analysis.key_frames import track_through
from avtts.analysis.pose import follow
from avtts.analysis.tracking import (
    INNER_LIP,
    LOWER_LIP,
    OUTER_LIP,
    UPPER_LIP,
    Tracker,
    eye_distance,
    find_face,
)
from avtts.geometry import FIRMLY_SHUT, SHUT
from avtts.media.decode_pictures import read_frames
from avtts.media.frames import Frame
from tests.picture_clips import grid_images, zoomed


def scene(*placed, size=(1920, 1080)):
    canvas = np.full((size[1], size[0], 3), 110, np.uint8)
    for image, x, y in placed:
        canvas[y : y + image.shape[0], x : x + image.shape[1]] = image
    return Frame.from_rgb(canvas)


@pytest.fixture(scope="module")
def speaker(shared):
    return grid_images(shared, "bbaf2n", 0, 1)[0]


def test_lips_agree_with_mediapipe(shared):
    reference = json.loads((shared / "face/reference_landmarks.json").read_text())["clips"]
    name, tracker = "grid/originals/bbaf2n.mpg", Tracker()
    points = [tracker.track(frame) for frame in read_frames(shared / "data" / name, end=1.7)]
    for number in (25, 40):
        theirs = reference[name]["video"][str(number)]
        misses = points[number][OUTER_LIP + INNER_LIP] - (theirs["outer_lip"] + theirs["inner_lip"])
        assert np.linalg.norm(misses, axis=1).mean() < 0.2


def test_no_face_is_found_in_an_empty_room():
    assert Tracker().track(scene(size=(640, 480))) is None


@pytest.mark.parametrize(("x", "y"), [(0, 0), (780, 400), (1560, 792), (470, 130)])
def test_a_small_face_is_found_anywhere_in_a_large_frame(speaker, x, y):
    alone = find_face(Frame.from_rgb(speaker))
    assert abs(find_face(scene((speaker, x, y))) - (x, y) - alone).mean() < 1


@pytest.mark.parametrize("zoom", [1, 3])
def test_the_nearest_face_is_followed_and_no_other_while_it_is_away(shared, speaker, zoom):
    behind = zoomed(grid_images(shared, "lbbc2a", 0, 1)[0], 0.5 * zoom), 100, 100
    both, away = scene(behind, (zoomed(speaker, zoom), 800, 200)), scene(behind)
    tracker = Tracker()
    seen = [tracker.track(frame) for frame in (both, away, away, both)]
    assert [points is not None for points in seen] == [True, False, False, True]
    assert eye_distance(seen[0]) == pytest.approx(68 * zoom, rel=0.05)
    assert abs(seen[3] - seen[0]).mean() < zoom


def test_the_pose_is_steady_under_noise_but_follows_a_cut_at_once(speaker):
    noise = np.random.default_rng(0).normal(0, 6, (16, *speaker.shape))
    images = (speaker + noise).clip(0, 255).astype(np.uint8)
    images[8:] = np.roll(images[8:], 20, axis=2)
    frames = (Frame.from_rgb(image, n / 25) for n, image in enumerate(images))
    mouths = np.array([sighting.pose for sighting in follow(frames)]) @ [0.8j, 1]
    assert mouths[8] - mouths[7] == pytest.approx(20, abs=0.7)
    assert np.delete(abs(np.diff(mouths)), 7).max() < 0.25


def lip_gaps(faces):
    return abs(faces[:, UPPER_LIP] - faces[:, LOWER_LIP]) / abs(faces[:, 33] - faces[:, 263])


@pytest.mark.parametrize("clip", ["clips/pbav2n.mp4", "other-speakers/lbbc2a.mpg"])
def test_lips_between_key_frames_are_as_if_every_frame_were_one(shared, monkeypatch, clip):
    frames, tracker = list(read_frames(shared / "data/grid" / clip, 0.4, 2.2)), Tracker()
    every = lip_gaps(np.array([tracker.track(frame) for frame in frames]) @ [1, 1j])
    monkeypatch.setattr(tracking, "_run_mesh", counted := Mock(wraps=tracking._run_mesh))
    gaps = lip_gaps(np.array([points for _, points in track_through(frames)]))
    assert counted.call_count < len(frames) / 3
    assert abs(gaps - every).mean() < 0.008
    assert (every < FIRMLY_SHUT).any()
    assert gaps[every < FIRMLY_SHUT].max() < SHUT


@pytest.mark.parametrize("reach", [1, 6])
def test_a_camera_that_shakes_between_key_frames_is_followed(speaker, reach):
    shakes = np.random.default_rng(0).integers(-reach, reach + 1, (19, 2))
    images = (np.roll(speaker, shake, axis=(1, 0)) for shake in shakes)
    frames = (Frame.from_rgb(image, n / 25) for n, image in enumerate(images))
    places = np.array([points.mean() for _, points in track_through(frames)]) - shakes @ [1, 1j]
    assert abs(places - places.mean()).max() < 0.6
