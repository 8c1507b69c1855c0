import json
import math
from collections import Counter
from functools import partial

import h5py
import numpy as np
import pytest
from scipy import signal

from avtts.analysis.tracking import OUTER_LIP, find_face
from avtts.cli import main
from avtts.errors import AvttsError
from avtts.lab.stimuli.clips import filmed
from avtts.lab.stimuli.head import KEMAR, LEAD, default_head, read_sofa
from avtts.lab.stimuli.stage import Stage
from avtts.lab.stimuli.ventriloquism import make_ventriloquism
from avtts.lab.study.design import open_study
from avtts.media.decode_pictures import read_frames
from tests.lab.stimuli.measuring import (
    RATE,
    decibels,
    ear_differences,
    picture_delay,
    play,
    sound_delay,
    table,
)
from tests.small_builds import TINY_VOICE

STAGE = Stage(screen_width_cm=50, distance_cm=60, resolution=(480, 128), picture_degrees=12.6)
AZIMUTHS = np.arange(0, 360, 10)


def write_sofa(path, kind="FIR", cartesian=False, azimuths=AZIMUTHS):
    """A head whose right ear is 0.2 dB louder and 0.4 samples earlier for each degree right."""
    right = -((azimuths + 180) % 360 - 180)
    gains = 10 ** (np.outer(right, [-0.1, 0.1]) / 20)
    delays = (100 + np.outer(right, [0.2, -0.2])).astype(int)
    # Every direction is also measured from above, and from far away, with the ears swapped.
    places = [(a, up, far) for up, far in ((0, 1), (30, 1), (0, 3)) for a in azimuths]
    gains, delays = (np.vstack([x, x[:, ::-1], x[:, ::-1]]) for x in (gains, delays))
    responses = gains[..., None] * (np.arange(256) == delays[..., None])
    with h5py.File(path, "w") as file:
        a, up, far = np.transpose(places) * [[np.pi / 180], [np.pi / 180], [1]]
        points = (far * [np.cos(up) * np.cos(a), np.cos(up) * np.sin(a), np.sin(up)]).T
        file["SourcePosition"] = points if cartesian else np.array(places, float)
        file["SourcePosition"].attrs["Type"] = np.bytes_("cartesian" if cartesian else "spherical")
        file["ListenerPosition"], file["ListenerView"] = [[0.0, 0, 0]], [[1.0, 0, 0]]
        if kind == "TF":
            spectra = np.fft.rfft(responses)
            file["Data.Real"], file["Data.Imag"] = spectra.real, spectra.imag
            file["N"] = np.fft.rfftfreq(256, 1 / RATE)
            return path
        file["Data.SamplingRate"] = [float(RATE)]
        file["Data.Delay"] = delays if kind == "SOS" else [[0, 0]]
        if kind == "SOS":
            file["Data.SOS"] = gains[..., None] * [2, 0, 0, 0, 0, 0] + [0, 0, 0, 2, 0, 0]
        else:
            file["Data.IR"] = responses
    return path


@pytest.fixture(scope="module")
def clips(film):
    film = partial(film, method="paper")  # Its sound does not move with the tuned weights.
    return film("word.mp4", "banana", pause=250, left=64), film("vowel.mp4", "ah", pause=700)


@pytest.fixture(scope="module")
def made(tmp_path_factory, clips):
    folder = tmp_path_factory.mktemp("ventriloquism")
    make_ventriloquism(
        folder,
        STAGE,
        communicative=clips[:1],
        non_communicative=clips[1:],
        positions=(10, -15, 0),
        repetitions=4,
        jobs=1,
    )
    return folder


@pytest.fixture(scope="module")
def videos(made):
    rows = {row["file"]: row for row in table(made)}
    return [(row, play(made / file)) for file, row in rows.items()]


def test_the_ears_differ_in_the_files_as_kemars_do(videos, clips):
    kemar, sources = np.load(KEMAR), {path.stem: play(path).sound for path in clips}
    for row, played in (video for video in videos if video[0]["clip"] == "word"):
        degrees = float(row["auditory"])
        responses = kemar["responses"][kemar["degrees"] == degrees][0]
        responses = signal.resample_poly(responses, 160, 147, axis=1)
        expected = ear_differences(signal.fftconvolve(sources[row["clip"]], responses, axes=1))
        level, time = ear_differences(played.sound)
        assert level == pytest.approx(expected[0], abs=0.5)
        assert time == pytest.approx(expected[1], abs=10)
        assert time == pytest.approx(10 * degrees, abs=25)  # So it is for any human head.


def test_the_face_is_where_the_table_says(made, videos):
    for row, played in videos:
        if row["auditory"] == "0":
            x = 239.5 + 60 * math.tan(math.radians(float(row["visual"]))) * 480 / 50
            lit = np.flatnonzero(played.luma[0].max(axis=0) > 40)
            assert (lit[0] + lit[-1]) / 2 == pytest.approx(x, abs=1.5)
            face = find_face(next(read_frames(made / row["file"], 0.8)))
            assert face[OUTER_LIP, 0].mean() == pytest.approx(x, abs=2.5)


def test_clips_are_matched_and_stay_in_step(videos, clips):
    assert len(videos) == 18
    assert len({(played.luma.shape, played.sound.shape) for _, played in videos}) == 1
    assert np.ptp([float(row["auditory_onset"]) for row, _ in videos]) <= 0.04
    lengths = {}
    for row, played in videos:
        power = np.square(played.sound).sum(axis=0)
        lengths[row["clip"]] = np.ptp(np.flatnonzero(power > 0.003 * power.max())) / RATE
    assert lengths["vowel"] == pytest.approx(lengths["word"], abs=0.04)
    source = play(clips[0])
    for row, played in videos:
        if row["clip"] == "word" and row["visual"] == "0":
            frames = picture_delay(played.luma[:, :, 180:300], source.luma[:, :, 68:188])
            samples = sound_delay(played.sound.sum(axis=0), source.sound[0])
            assert frames > 5
            assert samples / RATE == pytest.approx(frames / 25, abs=0.005)


def test_a_stretched_clip_keeps_its_pictures_with_its_sound(clips):
    clip = filmed("vowel", clips[1])
    longer = clip.lasting(clip.end - clip.start + 0.4)
    before, after = ([frame.time for frame in c.frames(0, 50, c.fps)] for c in (clip, longer))
    first, last = int(clip.start * 25), math.ceil(clip.end * 25)
    assert after[:first] == before[:first]
    assert after[last + 10 :] == before[last:-10]
    assert len(longer.sound) - len(clip.sound) == 0.4 * RATE


def test_the_design_is_balanced_and_can_be_served(made):
    rows = table(made)
    cells = Counter((r["condition"], r["report"], r["auditory"], r["visual"]) for r in rows)
    assert list(cells.values()) == [4] * 36
    blocks = Counter((r["block"], r["condition"], r["report"]) for r in rows)
    assert list(blocks.values()) == [18] * 8
    assert {row["approximation"] for row in rows} == {"0"}
    assert len(open_study(made).samples) == 144


def test_a_voice_through_a_sofa_file(tmp_path, capsys):
    sofa, options = write_sofa(tmp_path / "head.sofa"), "--positions -9,4.5 --resolution 320x180"
    for name in "ab":
        with pytest.raises(SystemExit, match="0"):
            main(["stimuli", "ventriloquism", "-o", str(tmp_path / name), "--sofa", str(sofa),
                  "--voice", str(TINY_VOICE), "--words", "dog,tree", "--repetitions", "2",
                  "-j", "1", *options.split()])  # fmt: skip
    first, again = ({p.name: p.read_bytes() for p in (tmp_path / n).rglob("*.*")} for n in "ab")
    assert first == again
    assert "approximation" in capsys.readouterr().err
    assert "approximation" in json.loads(first["stimuli.json"])["approximation"]
    rows = table(tmp_path / "a")
    assert {row["approximation"] for row in rows} == {"1"}
    assert set(Counter(row["file"] for row in rows).values()) == {2}
    for row in {row["file"]: row for row in rows}.values():
        played, degrees = play(tmp_path / "a" / row["file"]), float(row["auditory"])
        level, time = ear_differences(played.sound)
        assert level == pytest.approx(0.2 * degrees, abs=0.5)
        assert time == pytest.approx(0.4 * degrees / RATE * 1e6, abs=10)
        moves = np.ptp(played.luma, axis=0).max() > 30
        assert moves == (row["condition"] == "communicative")


@pytest.mark.parametrize(
    "form", [{}, {"cartesian": True}, {"kind": "TF"}, {"kind": "SOS"}], ids=str
)
@pytest.mark.parametrize("degrees", [-9, 0, 25, 60])
def test_every_form_of_sofa_file(tmp_path, form, degrees):
    ears = read_sofa(write_sofa(tmp_path / "head.sofa", **form), 0.8).towards(degrees)
    level, time = ear_differences(np.pad(ears, ((0, 0), (0, 500))))
    assert level == pytest.approx(0.2 * degrees, abs=0.1)
    assert time == pytest.approx(0.4 * degrees / RATE * 1e6, abs=3)
    assert np.abs(ears).argmax(axis=1).mean() == pytest.approx(LEAD, abs=1)


def test_a_direction_left_out_is_restored_from_its_neighbours():
    head, pad = default_head(), ((0, 0), (0, 500))
    kept = head.degrees != 10
    sparse = head._replace(degrees=head.degrees[kept], responses=head.responses[kept])
    true, mixed = (np.pad(each.towards(10), pad) for each in (head, sparse))
    assert ear_differences(mixed)[0] == pytest.approx(ear_differences(true)[0], abs=0.5)
    assert ear_differences(mixed)[1] == pytest.approx(ear_differences(true)[1], abs=5)
    assert decibels(mixed, true) == pytest.approx(0, abs=0.5)


def test_a_clip_may_be_for_one_place_and_need_no_face(tmp_path, film):
    left, right = (film(f"down@{x}.mp4", "ah", face=False) for x in ("-9", "9"))
    options = {"positions": (-9, 9), "repetitions": 1, "jobs": 1}
    with pytest.raises(AvttsError, match="--centred"):
        make_ventriloquism(tmp_path, STAGE, communicative=[left, right], **options)
    with pytest.raises(AvttsError, match="@9"):
        make_ventriloquism(tmp_path, STAGE, communicative=[left], **options)
    assert not list(tmp_path.iterdir())
    make_ventriloquism(tmp_path, STAGE, communicative=[left, right], centred=True, **options)
    assert all(row["clip"] == f"down@{row['visual']}" for row in table(tmp_path))


def test_impossible_settings(tmp_path):
    (tmp_path / "text.sofa").write_text("no")
    h5py.File(tmp_path / "empty.sofa", "w").close()
    faults = [
        ("would not fit", {"positions": (0, 30)}),
        ("two or more", {"positions": (0,)}),
        ("all different", {"positions": (0, 9, 9)}),
        ("damaged", {"sofa": tmp_path / "text.sofa"}),
        ("another kind", {"sofa": tmp_path / "empty.sofa"}),
        ("close to -9", {"sofa": write_sofa(tmp_path / "few.sofa", azimuths=AZIMUTHS[::9])}),
        ("holds no videos", {"communicative": [tmp_path]}),
        ("not both", {"communicative": [tmp_path], "words": ["dog"]}),
        ("cannot say", {"voice": TINY_VOICE, "words": ["日本"]}),
    ]
    for message, options in faults:
        with pytest.raises(AvttsError, match=message):
            make_ventriloquism(tmp_path / "set", STAGE, **options)
    with pytest.raises(AvttsError, match="centimetres"):
        Stage(screen_width_cm=21)
    assert not (tmp_path / "set").exists()
