from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from avtts.errors import UnusableRecording
from avtts.media.decode_pictures import read_frames
from avtts.media.frames import Frame
from avtts.media.hdr import HLG, PQ
from tests.picture_clips import write_clip

COLOURS = np.array([[[200, 60, 70], [40, 190, 60]], [[50, 70, 210], [225, 170, 140]]], np.uint8)


def card(width=64, height=48):
    return cv2.resize(COLOURS, (width, height), interpolation=cv2.INTER_NEAREST)


def assert_card(frame, size=(64, 48)):
    assert frame.size == size
    from_crop = Frame.from_yuv(frame.yuv())
    for image in (frame.rgb(), from_crop.rgb()):
        corners = image[np.ix_([8, -8], [8, -8])]
        assert abs(corners.astype(int) - COLOURS).max() <= 4


def numbered(count):
    """Images that spell their number in dark and light stripes."""
    bits = (np.arange(count)[:, None] >> np.arange(8) & 1).astype(np.uint8) * 255
    grain = np.random.default_rng(0).integers(0, 32, (count, 32, 128, 3), np.uint8)
    return list(bits.repeat(16, axis=1)[:, None, :, None] ^ grain)


def number(frame):
    return int((frame.rgb()[16, 8::16, 0] > 128) @ (1 << np.arange(8)))


FILES = {
    "a.mp4": {},
    "a.MOV": {"container": "mov"},
    "a.mkv": {},
    "a.webm": {"codec": "libvpx"},
    "webm-named.mp4": {"codec": "libvpx-vp9", "container": "webm"},
    "no-duration.webm": {"codec": "libvpx", "muxing": {"live": "1"}},
    "fragments.mp4": {"muxing": {"movflags": "frag_keyframe+empty_moov"}},
    "h264.avi": {},
    "mpeg4.AVI": {"codec": "mpeg4", "container": "avi"},
    "xvid.avi": {"codec": "mpeg4", "options": {"b": "20M", "bf": "2"}},
    "webcam.avi": {"codec": "mjpeg", "pixels": "yuvj422p", "levels": "JPEG"},
    "camcorder.mts": {"container": "mpegts"},
}


@pytest.mark.parametrize("name", FILES)
def test_every_container_gives_each_frame_at_its_time(tmp_path, name):
    path = write_clip(tmp_path / name, numbered(200), **FILES[name])
    frames = list(read_frames(path))
    assert [number(frame) for frame in frames] == list(range(200))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(200) / 25, abs=1e-3)
    assert [number(frame) for frame in read_frames(path, 6.99, 7.11)] == [175, 176, 177]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "camcorder.mts", "h264.avi"])
def test_unused_frames_may_be_left_out_and_the_others_do_not_change(tmp_path, name):
    path = write_clip(tmp_path / name, numbered(200), **FILES[name])
    whole = {frame.time: frame.yuv().tobytes() for frame in read_frames(path)}
    some = {f.time: f.yuv().tobytes() for f in read_frames(path, 4.5, unused=[(5, 6), (6.5, 7)])}
    assert some.items() <= whole.items()
    missing = [time for time in whole.keys() - some.keys() if time >= 4.5]
    assert all(5 < time < 6 or 6.5 < time < 7 for time in missing)
    assert len(missing) > 10 or name == "h264.avi"


NO_B_FRAMES = "keyint=25:scenecut=0:bframes=0"
GROUPS = ["keyint=10", "keyint=10:open-gop=1", "keyint=10:intra-refresh=1", "keyint=10:tff=1"]


@pytest.mark.parametrize("name", ["a.mp4", "a.ts"])
@pytest.mark.parametrize("groups", GROUPS)
def test_no_unused_spans_change_a_frame_that_is_needed(tmp_path, name, groups):
    options = {"preset": "medium", "x264-params": f"{groups}:scenecut=0:b-adapt=0"}
    path = write_clip(tmp_path / name, numbered(200), options=options)
    whole = {frame.time: frame.yuv().tobytes() for frame in read_frames(path)}
    chance = np.random.default_rng(0)
    for _ in range(5):
        unused = np.sort(chance.choice(200, 12, replace=False) / 25).reshape(-1, 2).tolist()
        some = {frame.time: frame.yuv().tobytes() for frame in read_frames(path, unused=unused)}
        needed = [time for time in whole if not any(a <= time < b for a, b in unused)]
        assert [time for time in needed if some.get(time) != whole[time]] == []


def test_unused_frames_before_a_key_frame_are_not_decoded(tmp_path):
    path = write_clip(tmp_path / "a.mp4", numbered(100), options={"x264-params": NO_B_FRAMES})
    numbers = [number(frame) for frame in read_frames(path, unused=[(0.5, 2.5)])]
    assert numbers == [*range(13), *range(50, 100)]


def test_large_frames_are_close_to_a_full_decoding(tmp_path):
    grain = np.random.default_rng(0).integers(0, 256, (60, 60, 3), np.uint8)
    scene = cv2.resize(grain, (1200, 1200), interpolation=cv2.INTER_CUBIC)
    images = [scene[3 * n :, 5 * n :][:1080, :1080].copy() for n in range(8)]
    path = write_clip(tmp_path / "a.mp4", images, options={"preset": "veryfast", "crf": "25"})
    with av.open(str(path)) as file:
        exact = [frame.to_ndarray() for frame in file.decode(video=0)]
    for frame, picture in zip(read_frames(path), exact, strict=True):
        assert cv2.PSNR(frame.yuv(), picture) > 50


@pytest.mark.parametrize("codec", ["mpeg1video", "mpeg2video"])
def test_mpeg_program_streams_are_timed_to_within_a_frame(tmp_path, codec):
    """They stamp only some frames, and FFmpeg now and then gives a stamp to the wrong one."""
    path = write_clip(tmp_path / "a.mpg", numbered(200), codec=codec)
    for start in (0, 5):
        late = np.array([25 * frame.time - number(frame) for frame in read_frames(path, start)])
        assert abs(late).max() < 1.01
        assert (abs(late) < 0.01).sum() > 0.9 * (200 - 25 * start)


@pytest.mark.parametrize(
    ("name", "kind"),
    [("phone.mp4", {"fps": 30}), ("browser.webm", {"fps": 1000, "codec": "libvpx"})],
)
def test_a_variable_rate_is_read_from_the_frames_not_the_header(tmp_path, name, kind):
    times = np.cumsum([0, *np.random.default_rng(0).integers(15, 70, 39)]) / 1000
    frames = list(read_frames(write_clip(tmp_path / name, numbered(40), times=times, **kind)))
    assert [number(frame) for frame in frames] == list(range(40))
    assert [frame.time for frame in frames] == pytest.approx(times, abs=1e-3)


@pytest.mark.parametrize(("sound", "picture"), [(0.2, 0.0), (0.0, 0.2), (5.0, 5.08)])
def test_time_counts_from_the_first_sound(tmp_path, sound, picture):
    times = picture + np.arange(10) / 25
    path = write_clip(tmp_path / "a.mkv", numbered(10), times=times, sound_start=sound)
    assert [frame.time for frame in read_frames(path)] == pytest.approx(times - sound, abs=1e-3)


@pytest.mark.parametrize(
    "kind",
    [
        {"matrix": matrix, "levels": levels, "pixels": pixels}
        for matrix in ("ITU601", "ITU709", "BT2020")
        for levels in ("MPEG", "JPEG")
        for pixels in ("yuv420p", "yuv420p10le", "yuv444p")
    ]
    + [{"matrix": "ITU601", "tagged": False}, {"codec": "png", "pixels": "rgb24", "tagged": False}],
    ids=str,
)
def test_colours_do_not_shift(tmp_path, kind):
    assert_card(next(read_frames(write_clip(tmp_path / "a.mov", [card()], **kind))))


def test_untagged_high_definition_is_bt709(tmp_path):
    path = write_clip(tmp_path / "a.mp4", [card(1280, 720)], tagged=False)
    assert_card(next(read_frames(path)), (1280, 720))


@pytest.mark.parametrize("degrees", [90, 180, -90])
def test_rotation_tags_are_applied(tmp_path, degrees):
    stored = np.rot90(card(), -degrees // 90)
    assert_card(next(read_frames(write_clip(tmp_path / "a.mp4", [stored], rotation=degrees))))


def test_pixels_are_made_square_before_they_are_turned(tmp_path):
    stored = np.rot90(card(64, 32), -1)
    path = write_clip(tmp_path / "a.mp4", [stored], rotation=90, pixel_shape=Fraction(3, 2))
    assert_card(next(read_frames(path)))


def test_odd_sizes(tmp_path):
    frame = next(read_frames(write_clip(tmp_path / "a.webm", [card(65, 47)], codec="libvpx-vp9")))
    assert_card(frame, (65, 47))
    assert frame.yuv().shape == (69, 64)


def test_a_file_cut_short_gives_the_frames_that_it_has(tmp_path):
    path = write_clip(tmp_path / "a.mkv", numbered(200))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert [number(frame) for frame in read_frames(path)][:50] == list(range(50))


def test_what_is_not_video_is_refused(tmp_path):
    (tmp_path / "a.mp4").write_text("not a film")
    with pytest.raises(UnusableRecording, match=r"a\.mp4 cannot be read"):
        next(read_frames(tmp_path / "a.mp4"))


@pytest.mark.parametrize("turns", range(4))
def test_a_mirror_flag_is_followed_as_players_do(tmp_path, turns):
    stored = np.rot90(card()[:, ::-1], -turns)
    path = write_clip(tmp_path / "a.mp4", [stored] * 2, rotation=90 * turns, mirrored=True)
    assert_card(next(read_frames(path)))


def in_hdr(image, transfer, white):
    """An SDR image by the formulas of ITU-R BT.2087 and BT.2100, with its white at `white` nits."""
    to_2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]]
    nits = white * (image / 255) ** 2.4 @ np.transpose(to_2020)
    if transfer == PQ:
        power = (nits / 10000) ** (2610 / 16384)
        signal = ((107 / 128 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    else:
        scene = (nits / 1000) ** (1 / 1.2)
        bright = 0.17883277 * np.log((12 * scene - 0.28466892).clip(1e-9)) + 0.55991073
        signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)
    return (signal * 65535).round().astype(np.uint16)


def hdr_frame(path, image, transfer, white):
    options = {"pixels": "yuv420p10le", "matrix": "BT2020", "transfer": transfer}
    path = write_clip(path, [in_hdr(image, transfer, white)] * 5, **options)
    return next(read_frames(path))


@pytest.mark.parametrize("transfer", [HLG, PQ])
@pytest.mark.parametrize("white", [100, 203])
def test_hdr_gives_the_colours_of_sdr(tmp_path, transfer, white):
    image = card()
    image[20:28] = 250
    assert_card(hdr_frame(tmp_path / "a.mp4", image, transfer, white))


def test_hdr_highlights_keep_their_order_and_spare_the_skin(tmp_path):
    image = np.array([120, 230, 290, 400.0]).repeat(16)[None, :, None].repeat(48, 0).repeat(3, 2)
    levels = hdr_frame(tmp_path / "a.mp4", image, PQ, 203).rgb()[24, 8::16, 1].astype(int)
    assert abs(levels[0] - 120) <= 3
    assert (np.diff(levels) > 5).all()


def test_interlaced_video_has_no_combs_and_keeps_its_times(tmp_path):
    def bar(step):
        image = np.zeros((64, 128, 3), np.uint8)
        image[:, 5 * step : 5 * step + 20] = 255
        return image

    woven = [bar(2 * n) for n in range(10)]
    for n, image in enumerate(woven):
        image[::2] = bar(2 * n + 1)[::2]
    options = {"crf": "10", "x264-params": "bff=1"}
    frames = list(read_frames(write_clip(tmp_path / "a.mp4", woven, options=options)))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(10) / 25)
    for n in range(1, 9):
        assert abs(frames[n].rgb() - bar(2 * n).astype(int)).mean() < 3
        assert abs(woven[n] - bar(2 * n).astype(int)).mean() > 9
