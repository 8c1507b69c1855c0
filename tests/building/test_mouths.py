"""Each kind of recording must give the mouth that the clean clip gives, at the same times."""

import tracemalloc
from fractions import Fraction

import cv2
import numpy as np
import pytest

from avtts.analysis.identity import strangers
from avtts.building.framing import PictureFormat
from avtts.building.mouths import track_frames, track_mouths
from avtts.media.frames import Frame
from avtts.media.h264 import PacketDecoder, frame_planes
from tests.picture_clips import grid_clip, grid_images, track, write_clip, zoomed

SECONDS = 0.6


@pytest.fixture(scope="module")
def images(shared):
    return grid_images(shared, "bbaf2n", 24, 39)


@pytest.fixture(scope="module")
def clean(images, tmp_path_factory):
    return track(write_clip(tmp_path_factory.mktemp("clean") / "a.mp4", images), end=SECONDS)


def in_large_frame(image):
    return cv2.copyMakeBorder(image, 600, 192, 1200, 360, cv2.BORDER_CONSTANT, value=(90, 90, 90))


KINDS = {
    "upright phone": (lambda image: np.rot90(image), {"rotation": -90}),
    "narrow pixels": (lambda image: cv2.resize(image, (270, 288)), {"pixel_shape": Fraction(4, 3)}),
    "odd size": (lambda image: image[:-1, :-1], {"pixels": "yuv444p"}),
    "ten bits": (np.copy, {"pixels": "yuv420p10le", "matrix": "BT2020"}),
    "full range": (np.copy, {"levels": "JPEG", "matrix": "ITU601"}),
    "small face": (in_large_frame, {}),
    "closer": (lambda image: zoomed(image, 2), {}),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_gives_the_clean_mouth(tmp_path, images, clean, kind):
    change, options = KINDS[kind]
    mouth = track(write_clip(tmp_path / "a.mp4", list(map(change, images)), **options), end=SECONDS)
    assert mouth.tracked.all()
    assert mouth.times == pytest.approx(clean.times)
    assert np.ptp(clean.opening) > 0.08
    assert abs(mouth.opening - clean.opening).mean() < 0.008
    assert abs(mouth.light.mean(axis=(0, 1)) - clean.light.mean(axis=(0, 1))).max() < 3


@pytest.mark.parametrize(("fps", "kept"), [(24, 24), (Fraction(30000, 1001), 29.97), (60, 30)])
def test_other_rates_keep_their_times_and_fast_ones_are_thinned(tmp_path, images, clean, fps, kept):
    shown = (np.arange(int(0.56 * fps)) * 25 / float(fps)).round().astype(int)
    mouth = track(write_clip(tmp_path / "a.mp4", [images[n] for n in shown], fps), end=SECONDS)
    assert np.diff(mouth.times) == pytest.approx(1 / kept, abs=1e-4)
    assert abs(mouth.opening - clean.opening[(mouth.times * 25).round().astype(int)]).mean() < 0.008


def test_a_track_does_not_depend_on_the_stretches_before_it(tmp_path, images):
    path = write_clip(tmp_path / "a.mp4", images, 60)
    _, after = track_mouths(path, [(0, 0.08), (0.08, 0.25)], PictureFormat())
    alone = track(path, 0.08, 0.25)
    assert after.times.tolist() == alone.times.tolist()
    assert after.packets.tobytes() == alone.packets.tobytes()


def test_frames_without_the_face_are_marked_and_still_have_a_mouth(tmp_path, images, clean):
    blank = [np.zeros_like(images[0])]
    path = write_clip(tmp_path / "a.mp4", images[:6] + 3 * blank + images[9:])
    mouth = track(path, end=SECONDS)
    assert np.flatnonzero(~mouth.tracked).tolist() == [6, 7, 8]
    assert len(mouth.sizes) == 15
    assert (mouth.meshes[6:9] == mouth.meshes[5]).all()
    assert abs(mouth.opening[9:] - clean.opening[9:]).mean() < 0.008


def test_stretches_that_cannot_be_used_say_why_and_spare_the_rest(tmp_path, images):
    path = write_clip(tmp_path / "a.mp4", images[:10] + [np.zeros_like(images[0])] * 20)
    stretches = [(0.2, 1.0), (0.6, 1.0), (5.0, 6.0), (0.0, 0.2), (0.12, 0.4)]
    *reasons, first, overlapping = track_mouths(path, stretches, PictureFormat())
    assert list(map(str, reasons)) == [
        "the face is seen in only 25% of its frames",
        "no face was found in it",
        "it has no pictures while the words are said",
    ]
    assert first.times == pytest.approx(np.arange(5) / 25)
    assert overlapping.times == pytest.approx(np.arange(3, 10) / 25)


def test_pictures_that_stop_early_are_refused(tmp_path, images):
    assert "only 3 pictures" in str(track(write_clip(tmp_path / "a.mp4", images[:3])))


@pytest.mark.parametrize(
    "change",
    [
        lambda image, n: image * (0.7 if n < 2 else 1),
        lambda image, n: image * min(1, (n + 1) / 4, (15 - n) / 4),
        lambda image, n: image * (1 + 0.12 * np.sin(2 * n)),
        lambda image, n: image + 18 * np.sin(2 * n),
    ],
    ids=["step", "fades", "flicker", "lifted"],
)
def test_changes_of_light_within_a_segment_are_undone(images, clean, change):
    changed = (change(image, n).clip(0, 255).astype(np.uint8) for n, image in enumerate(images))
    frames = [Frame.from_rgb(image, n / 25) for n, image in enumerate(changed)]
    mouth = track_frames(frames, PictureFormat())
    assert mouth.tracked[1:-1].all()
    assert brightness(mouth) == pytest.approx(brightness(clean), rel=0.025)


def brightness(mouth):
    decoder, packets = PacketDecoder(), np.split(mouth.packets, mouth.sizes.cumsum()[:-1])
    return [frame_planes(decoder.decode(packet.data))[0].mean() for packet in packets]


def test_a_take_is_tracked_without_holding_its_frames(images):
    large = zoomed(images[0], 2)
    tracemalloc.start()
    track_frames((Frame.from_rgb(large, n / 25) for n in range(60)), PictureFormat())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30 * large.size / 2


def test_other_people_are_strangers_and_the_speaker_in_other_light_is_not(shared, images):
    own = ["bbaf2n", "bbaf3s", "lbid4p", "swib5a", "pbbc7a"]
    others = ["brbk7n", "lbbc2a", "lwbsza", "swiz3n"]
    faces = [track(grid_clip(shared, name), 0, 0.1).identity for name in 3 * own[:1] + own + others]
    far_and_dim = Frame.from_rgb(zoomed(images[0], 0.75) // 2)
    faces.append(track_frames([far_and_dim], PictureFormat()).identity)
    assert strangers(faces) == [8, 9, 10, 11]
    assert strangers(faces[3:8] + 4 * faces[11:12]) == [5, 6, 7, 8]


def test_the_speaker_with_the_head_turned_is_no_stranger(shared):
    names = [*3 * ["prii6n"], "pbwp6n", "bbal8p", "lwar9a", "pwip6n", "swiz3n"]
    faces = {name: track(grid_clip(shared, name), 1, 1.1).identity for name in set(names)}
    assert strangers([faces[name] for name in names]) == [7]
