"""From tracks to a store of pictures, and what `FrameRenderer` draws from it."""

import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise

import cv2
import numpy as np
import pytest

from avtts.analysis.mouth import MouthFeatures, MouthModel, measure_mouths
from avtts.analysis.tracking import CHIN, find_face, opening
from avtts.building.pictures import plan_pictures
from avtts.errors import AvttsError
from avtts.face.expression import Expression
from avtts.face.renderer import FrameRenderer
from avtts.geometry import LIPS, Square, view_between
from avtts.media.colour import to_rgb
from avtts.media.frames import Frame
from avtts.store.pictures import Pictures
from tests.picture_clips import (
    RATE,
    grid_clip,
    grid_images,
    track,
    write_clip,
    write_pictures,
    zoomed,
)

CLIPS = ["lbid4p", "bbaf2n", "swib5a", "pbbc7a"]  # The last was made closer, in orange light.
MOUTH = Square(-0.35 + 0.6j, 0.7)


@pytest.fixture(scope="module")
def tracks(shared):
    return [(path, track(path)) for path in (grid_clip(shared, name) for name in CLIPS)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("pictures")


@pytest.fixture(scope="module")
def pictures(tracks, folder):
    return write_pictures(folder, tracks)


def drawn(pictures, frame, number=0):
    return FrameRenderer(pictures).draw(number, [(frame, 1.0)])


def points_in(picture):
    return find_face(Frame.from_yuv(picture))


def part(picture, pose, square, pixels=48):
    view = view_between(square.pose(pixels), tuple(pose))
    return Frame.from_yuv(picture).crop_rgb(view, (pixels, pixels)).astype(float)


def test_frames_lie_on_the_sample_axis(pictures):
    assert (pictures.fps, pictures.size) == (25, (360, 288))
    assert pictures.first_frames.tolist() == [0, 75, 150, 225, 300]
    assert pictures.times[74:77].tolist() == [74 * RATE // 25, 10 * RATE, 10 * RATE + RATE // 25]


def test_the_rest_pose_is_shut_at_any_time(pictures):
    for number in range(0, 120, 30):
        assert opening(points_in(drawn(pictures, pictures.rest, number))) < 0.012


def test_drawn_lips_open_as_far_as_the_recorded_ones(pictures):
    frames = np.arange(20, 300, 7)
    seen = np.array([opening(points_in(drawn(pictures, frame, frame))) for frame in frames])
    recorded = pictures.opening[frames]
    assert abs(seen - recorded).mean() < 0.008
    assert np.quantile(seen[recorded < 0.01], 0.95) < 0.02
    assert seen.max() > 0.12


def test_a_morph_moves_the_lips_and_the_chin_steadily(pictures):
    face, wide = FrameRenderer(pictures), 75 + int(pictures.opening[75:150].argmax())
    steps = [face.draw(0, [(pictures.rest, 1 - w), (wide, w)]) for w in np.linspace(0, 1, 5)]
    assert (steps[-1] == drawn(pictures, wide)).all()
    points = np.array([points_in(step) for step in steps])
    assert opening(points) == pytest.approx(np.linspace(0, pictures.opening[wide], 5), abs=0.025)
    assert (np.diff(points[:, CHIN, 1]) > 0).all()


def test_a_morph_has_one_pair_of_lips_where_a_dissolve_has_two(pictures):
    wide = int(pictures.opening.argmax())
    morphed = FrameRenderer(pictures).draw(0, [(pictures.rest, 0.5), (wide, 0.5)])
    dissolved = cv2.addWeighted(drawn(pictures, pictures.rest), 0.5, drawn(pictures, wide), 0.5, 0)

    def reddest(picture):
        lips = part(picture, pictures.poses[0], MOUTH)[:, 18:30].mean(axis=1)
        return np.sort(lips[:, 0] - lips[:, 1])[-6:].mean()

    assert reddest(morphed) > reddest(dissolved) + 3


def test_skin_from_every_sitting_has_the_backgrounds_colour(pictures):
    shut = [first + pictures.opening[first : first + 75].argmin() for first in range(0, 300, 75)]
    for square in (Square(-0.45 + 0.85j, 0.15), Square(0.3 + 0.85j, 0.15), MOUTH):
        colours = [part(drawn(pictures, n), pictures.poses[0], square).mean((0, 1)) for n in shut]
        assert abs(colours - np.median(colours, axis=0)).max() < 8


def test_only_the_lower_face_changes(pictures):
    changed = to_rgb(drawn(pictures, pictures.rest)) != to_rgb(drawn(pictures, 260))
    y, x = np.nonzero(changed.any(axis=2))
    places = (x + 1j * y - pictures.poses[0, 1]) / pictures.poses[0, 0]
    assert abs(places.real).max() < 0.95
    assert 0.3 < places.imag.min() < places.imag.max() < 2.0


def test_stretches_and_blinks_come_from_several_recordings_and_leave_the_jaw_still(pictures):
    runs, face = pictures.person.runs, FrameRenderer(pictures)
    assert (~runs["blink"]).sum() >= 2
    frames = [face.draw(n, [(pictures.rest, 1.0)]) for n in range(200)]
    assert max(cv2.absdiff(*pair).mean() for pair in pairwise(frames)) < 0.6  # levels

    def largest_change(square):
        parts = np.array([part(frame, face.pose, square) for frame in frames])
        return abs(parts - parts[0]).mean(axis=(1, 2, 3)).max()

    assert largest_change(Square(0.25 - 0.08j, 0.16)) > 4  # an eye
    assert largest_change(Square(-0.5 + 0.6j, 1.0)) < 3  # the jaw


def test_drawing_does_not_depend_on_what_was_drawn_before(pictures):
    used, random = FrameRenderer(pictures), np.random.default_rng(0)
    for number, first, second in random.integers(0, 300, (25, 3)).tolist():
        expression = Expression(nod=0.02 * (first % 2), lids=number % 3 / 2)
        frame = number, [(first, 0.3), (second, 0.7)], expression, [number - second % 20]
        assert (used.draw(*frame) == FrameRenderer(pictures).draw(*frame)).all()


def test_the_mouth_keeps_its_place_on_a_head_that_moves(pictures):
    face, shut = FrameRenderer(pictures), [(pictures.rest, 1.0)]
    moved = Expression(nod=0.05, turn=-0.05, roll=0.02, shift=0.03)
    before, after = (points_in(face.draw(0, shut, each)) for each in (Expression(), moved))
    nose, lips = ((after - before)[point] / abs(face.pose[0]) for point in (2, 13))
    assert nose[1] > 0.03
    assert lips == pytest.approx(nose, abs=0.015)


def test_features_follow_the_mouth(pictures):
    mouths = [measure_mouths(pictures, number) for number in range(len(pictures.matches))]
    parts = map(MouthModel(mouths).features, mouths)
    features = MouthFeatures(*map(np.concatenate, zip(*parts, strict=True)))
    assert [a.shape for a in features] == [(300, 6), (300,), (300,), (300, 8)]
    assert abs(np.corrcoef(features.shape[:, 0], pictures.opening)[0, 1]) > 0.8
    assert abs(np.corrcoef(features.appearance[:, 0], pictures.opening)[0, 1]) > 0.5
    shut, wide = pictures.opening < 0.01, pictures.opening > 0.1
    for amount in (features.teeth, features.dark):
        assert amount[wide].mean() > 10 * amount[shut].mean()


def test_a_compact_store_draws_nearly_the_same_in_less_room(tracks, pictures, tmp_path):
    small = [(path, track(path, compact=True)) for path, _ in tracks[:1]]
    assert len(small[0][1].packets) < len(tracks[0][1].packets) / 2
    compact = write_pictures(tmp_path, small, compact=True)
    for frame in (5, 30, 45):
        mouths = [part(drawn(each, frame), each.poses[0], MOUTH) for each in (compact, pictures)]
        assert abs(mouths[0] - mouths[1]).mean() < 5


def test_opening_pictures_loads_no_codec(pictures, folder):
    code = (
        "import pathlib, sys; from avtts.store.pictures import Pictures; "
        "Pictures(pathlib.Path(sys.argv[1])); sys.exit('av' in sys.modules or 'cv2' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, folder]).returncode == 0


@pytest.mark.parametrize("name", ["tracked.npy", "patches-0.bin"])
def test_damage_is_named(pictures, folder, tmp_path, name):
    for file in folder.iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    if name.endswith(".npy"):
        np.save(tmp_path / name, np.ones(3, bool))
    else:
        (tmp_path / name).write_bytes(bytes((folder / name).stat().st_size))
    with pytest.raises(AvttsError, match="The voice is damaged"):
        drawn(Pictures(tmp_path), 0)


def short_store(tmp_path, images, fps=25, background=None, **choices):
    path = write_clip(tmp_path / "a.mp4", images, fps)
    mouth = track(path, end=len(images) / float(fps), **choices)
    return write_pictures(tmp_path, [(path, mouth)], background, **choices)


def full_hd(image):
    return cv2.copyMakeBorder(zoomed(image, 3.75), 0, 0, 284, 286, cv2.BORDER_REPLICATE)


FRAMINGS = {
    "a face that fills the frame": (lambda a: zoomed(a[70:270, 55:255], 2.56), {}, 512, 512),
    "a small face": (lambda a: np.pad(a, ((500, 292), (900, 660), (0, 0))), {}, 390, 312),
    "full HD": (full_hd, {}, 976, 720),
    "a smaller size": (np.copy, {"size": 145}, 182, 144),
    "a larger size": (np.copy, {"size": 1080}, 360, 288),
}


@pytest.mark.parametrize("kind", FRAMINGS)
def test_a_voice_shows_head_and_shoulders_and_is_never_scaled_up(shared, tmp_path, kind):
    change, choices, *size = FRAMINGS[kind]
    images = [change(image) for image in grid_images(shared, "bbaf2n", 0, 2)]
    pictures = short_store(tmp_path, images, **choices)
    assert pictures.size == pytest.approx(size, rel=0.03 if kind[-2:] in ("HD", "ce") else 0)
    assert points_in(drawn(pictures, 0))[CHIN, 1] < pictures.size[1]


@pytest.mark.parametrize("change", [np.copy, full_hd])
def test_the_patch_is_as_sharp_as_the_recording(shared, tmp_path, change):
    images = [change(image) for image in grid_images(shared, "bbaf2n", 28, 34)]
    pictures = short_store(tmp_path, images, size=1080)
    assert pictures.size[1] == len(images[0])

    def detail(frame):
        x, y, width, height = cv2.boundingRect(find_face(frame)[[61, 291, 0, 17]].astype("f"))
        luma = frame.planes[0][y : y + height, x : x + width].astype("f")
        return np.hypot(*np.gradient(luma)).mean()

    shown = [detail(Frame.from_yuv(drawn(pictures, n))) for n in range(6)]
    assert np.mean(shown) > 0.93 * np.mean([detail(Frame.from_rgb(image)) for image in images])


def test_the_voice_takes_the_usual_rate_of_a_mixed_corpus(shared, tmp_path):
    images, ntsc = grid_images(shared, "bbaf2n", 0, 6), Fraction(30000, 1001)
    rates = [24, ntsc, ntsc, 60]
    paths = [write_clip(tmp_path / f"{n}.mp4", images, fps) for n, fps in enumerate(rates)]
    assert write_pictures(tmp_path, [(path, track(path, end=0.2)) for path in paths]).fps == ntsc


def test_a_given_clip_is_the_background_and_the_mouth_takes_its_light(shared, tmp_path):
    images = grid_images(shared, "bbaf2n", 0, 2)
    darker = np.roll(images[0] // 2, 5, axis=1)
    pictures = short_store(
        tmp_path, images, background=write_clip(tmp_path / "b.mp4", [darker] * 30)
    )
    assert abs(to_rgb(drawn(pictures, 0, 2)).astype(int) - darker)[200:250, 135:185].mean() < 3
    assert not len(pictures.person.runs), "a clip in which nothing moves has nothing to replay"


def test_a_tilted_head_is_not_the_background_though_it_is_the_calmest(tracks, tmp_path):
    path, usual = tracks[0]
    bent = usual.meshes + 0.06j * usual.meshes.real**2
    tilted = replace(usual, meshes=bent, poses=np.broadcast_to(usual.poses[0], usual.poses.shape))
    pictures = write_pictures(tmp_path, [(path, tilted), *[(path, usual)] * 6])
    drawn_lips, recorded = pictures.mesh(slice(75, 150))[:, LIPS], usual.meshes[:, LIPS]
    bend = (drawn_lips - recorded).mean(axis=0)
    assert abs(bend - bend.mean()).max() < 0.002


def test_frames_without_the_face_stay_out_of_the_background(shared, tmp_path):
    images = grid_images(shared, "bbaf2n", 0, 6)
    pictures = short_store(tmp_path, [images[0], 0 * images[0], *images[2:]])
    assert all(drawn(pictures, 1, number)[:100].mean() > 100 for number in range(6))


def test_bad_choices_are_refused_before_the_build(tmp_path):
    empty_room = write_clip(tmp_path / "room.mp4", [np.zeros((64, 64, 3), np.uint8)])
    with pytest.raises(AvttsError, match="cannot be the background: no face"):
        plan_pictures(None, False, empty_room)
    with pytest.raises(AvttsError, match=r"cannot be the background: gone\.mp4 cannot be read"):
        plan_pictures(None, False, tmp_path / "gone.mp4")
    with pytest.raises(AvttsError, match="from 96 to 4320"):
        plan_pictures(10, False, None)


def test_a_faded_and_flickering_clip_gives_a_steady_background(shared, tmp_path):
    def levels(name, gain):
        images = grid_images(shared, "bbaf2n", 0, 40)
        lit = [(image * gain(n)).clip(0, 255).astype(np.uint8) for n, image in enumerate(images)]
        path = write_clip(tmp_path / f"{name}.mp4", lit)
        (tmp_path / name).mkdir()
        pictures = write_pictures(tmp_path / name, [(path, track(path, end=1.6))])
        return np.array([to_rgb(drawn(pictures, n, n)).mean() for n in range(40)])

    clean = levels("clean", lambda n: 1)
    unsteady = levels("unsteady", lambda n: min(1, n / 8, (40 - n) / 8) * (1 + np.sin(2 * n) / 15))
    assert unsteady == pytest.approx(clean.mean(), rel=0.025)
