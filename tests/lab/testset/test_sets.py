"""Test sets of GRID clips, judged by their decoded files."""

import json
import shutil

import av
import numpy as np
import pytest

from avtts import AvttsError, build_voice
from avtts.aligner import align
from avtts.building.level import active_level
from avtts.corpus.find import find_corpus
from avtts.files.folders import RECORD
from avtts.lab.study.design import open_study
from avtts.lab.study.store import open_store
from avtts.lab.testset.make import make_test_set
from avtts.lab.testset.sentences import drawn, named
from avtts.media.decode_pictures import read_frames
from avtts.media.decode_sound import read_sound
from avtts.media.pcm import write_wav
from avtts.media.probe import probe
from avtts.selection.weights import preset_weights
from avtts.tables import read_rows
from avtts_frontend import read
from avtts_frontend.features import word_ranges
from tests.small_builds import TINY_VOICE, contents

GROUPS = ("ORI", "MUL", "SAV", "SVO", "RES")
IN_VOICE = ("bbaf2n", "bbaf3s", "bbal6n", "bbas3a", "bbaz5s")
TWICE, UNSEEN, UNSAYABLE, FACELESS = "bbaf2n", "bbal9a", "bbas1s", "lgbf8n"
NAMES = (TWICE, "bbaf3s", UNSEEN)


def copy_clips(shared, folder, names):
    clips = shared / "data/grid/clips"
    texts = dict(line.split("\t") for line in (clips / "transcripts.tsv").read_text().splitlines())
    folder.mkdir(exist_ok=True)
    for name in names:
        shutil.copyfile(clips / f"{name}.mp4", folder / f"{name}.mp4")
        (folder / f"{name}.txt").write_text(texts[name])
    return folder


@pytest.fixture(scope="module")
def work(shared, tmp_path_factory):
    """A corpus, and two voices that each have a second take of one sentence, written otherwise."""
    work = tmp_path_factory.mktemp("sets")
    clips = copy_clips(shared, work / "own-clips", IN_VOICE)
    shutil.copyfile(clips / f"{TWICE}.mp4", clips / "retake.mp4")
    (clips / "retake.txt").write_text("BIN blue at F 2, now!")
    build_voice(clips, work / "own", jobs=1)
    (sounds := work / "other-clips").mkdir()
    for text in clips.glob("*.txt"):
        shutil.copyfile(text, sounds / f"other-{text.name}")
        with (sounds / f"other-{text.stem}.wav").open("wb") as file:
            write_wav(file, [read_sound(text.with_suffix(".mp4"), 16000)], 16000)
    build_voice(sounds, work / "other", jobs=1)
    copy_clips(shared, work / "corpus", (*NAMES, UNSAYABLE, FACELESS))
    return work


def make(work, output, **options):
    options = {"voice": work / "own", "other_voice": work / "other"} | options
    return make_test_set(work / "corpus", output, **options)


@pytest.fixture(scope="module")
def made(cli, work):
    voices = "--voice", work / "own", "--other-voice", work / "other"
    result = cli("testset", work / "corpus", *voices, "-o", work / "set", "--sentences", 3)
    assert result.returncode == 0, result.stderr
    return work / "set"


def marks(made, group, name):
    return json.loads((made / group / f"{name}.json").read_text())


def frames(path):
    with av.open(str(path)) as file:
        return np.array([frame.to_ndarray() for frame in file.decode(video=0)])


def rows(made):
    columns = ["name", "group", "text", "path", "own_sound", "method", "weights"]
    return read_rows(made / "manifest.csv", columns)


def test_the_manifest_lists_every_sample_and_a_study_accepts_it(made):
    assert {row["path"] for row in rows(made)} == {f"{g}/{n}.mp4" for g in GROUPS for n in NAMES}
    for row in rows(made):
        assert row["method"] == "paper"
        weights = json.loads(row["weights"])
        assert weights["best-audio"] == preset_weights("best-audio", "paper")._asdict()
        assert row["text"].startswith("Bin blue at")
        share = row.number("own_sound")
        assert share == {"ORI": 1, "MUL": 1, "SVO": 0, "RES": 0}.get(row["group"], share)
    assert len(open_study(made).samples) == 15


@pytest.mark.parametrize("name", NAMES)
def test_the_synthetic_groups_have_identical_frames_and_ori_has_the_recordings(made, work, name):
    real, joint, *others = (frames(made / group / f"{name}.mp4") for group in GROUPS)
    for other in others:
        np.testing.assert_array_equal(other, joint)
    assert real.shape[1:] == joint.shape[1:]
    assert len(real) == round(25 * marks(made, "ORI", name)["duration"])
    time = next(named(find_corpus(work / "corpus"), [name], None)).segment.start + 1
    shown = next(read_frames(made / "ORI" / f"{name}.mp4", 0.99)).rgb().astype(int)
    filmed = list(read_frames(work / f"corpus/{name}.mp4", time - 0.2, time + 0.2))
    nearest = min(filmed, key=lambda frame: abs(shown - frame.rgb()).mean())
    assert abs(nearest.time - time) < 0.021
    assert abs(shown - nearest.rgb()).mean() < 4


@pytest.mark.parametrize("name", NAMES)
def test_nothing_but_the_speech_tells_the_groups_apart(made, name):
    def settings(group):
        with av.open(str(made / group / f"{name}.mp4")) as file:
            video, audio = (stream.codec_context for stream in file.streams)
            tags = [file.metadata, *(stream.metadata for stream in file.streams)]
            return tags, video.extradata, audio.name, audio.sample_rate, audio.layout.name

    assert all(settings(group) == settings("ORI") for group in GROUPS)
    sounds = [read_sound(made / group / f"{name}.mp4", 16000) for group in GROUPS]
    assert np.ptp([20 * np.log10(active_level(sound, 16000)) for sound in sounds]) < 0.5
    assert np.ptp([marks(made, group, name)["words"][0]["start"] for group in GROUPS]) < 0.02


@pytest.mark.parametrize("name", NAMES)
def test_no_unit_comes_from_a_take_of_the_sentence(made, name):
    barred = {name, "retake"} if name == TWICE else {name}
    barred |= {f"other-{take}" for take in barred}
    for group in GROUPS[1:]:
        timed = marks(made, group, name)
        assert timed["units"]
        assert bool(timed["sound_units"]) == (group != "RES")
        assert not barred & {unit["recording"] for unit in timed["units"] + timed["sound_units"]}


def test_voices_of_different_rates_are_heard_at_the_lower(work, tmp_path):
    make(work, tmp_path, other_voice=TINY_VOICE, names=[UNSEEN])
    assert {probe(path).sample_rate for path in tmp_path.glob("*/*.mp4")} == {24000}


def test_aligned_afresh_the_warped_sound_has_the_boundaries_of_mul(made):
    errors = []
    for row in rows(made):
        if row["group"] in ("SAV", "SVO", "RES"):
            heard = align(read_sound(made / row["path"], 16000), next(read(row["text"])).phrases)
            joint = marks(made, "MUL", row["name"])
            for word, (first, stop) in zip(joint["words"], word_ranges(heard.phrases), strict=True):
                starts = [phone["start"] for phone in joint["phones"]]
                wanted = [start for start in starts if word["start"] <= start < word["end"]]
                if len(wanted) == stop - first:
                    errors += list(heard.bounds[first:stop] - wanted)
    assert len(errors) > 120
    assert np.mean(np.abs(errors) <= 0.03) >= 0.9


def test_the_share_of_own_sound_agrees_with_the_marks(made):
    def source(units, time):
        unit = next(unit for unit in units if unit["end"] > time)
        sources = unit["source_start"], unit["source_end"]
        return unit["recording"], np.interp(time, (unit["start"], unit["end"]), sources)

    for row in (row for row in rows(made) if row["group"] == "SAV"):
        timed, own = marks(made, "SAV", row["name"]), []
        for time in np.arange(timed["words"][0]["start"], timed["words"][-1]["end"], 0.01):
            seen, heard = source(timed["units"], time), source(timed["sound_units"], time)
            own.append(seen[0] == heard[0] and abs(seen[1] - heard[1]) < 0.06)
        assert row.number("own_sound") == pytest.approx(np.mean(own), abs=0.15)


def test_a_sentence_comes_out_the_same_and_a_new_set_replaces_the_old(made, work, tmp_path):
    shutil.copytree(made, folder := tmp_path / "set")
    (folder / "MUL" / "notes.txt").write_text("mine")
    (first,) = make(work, folder, sentences=1).names
    assert first == rows(made)[0]["name"]
    before, after = contents(made), contents(folder)
    samples = {f"{group}/{first}.{kind}" for group in GROUPS for kind in ("mp4", "json")}
    assert after.keys() == samples | {"MUL/notes.txt", "manifest.csv", "testset.json", RECORD}
    assert all(after[name] == before[name] for name in samples)

    with open_store(open_study(folder), tmp_path / "answers") as store:
        store.enrol({})
    with pytest.raises(AvttsError, match="begun to answer"):
        make(work, folder, seed=1)


def test_the_seed_decides_the_draw(work):
    corpus = find_corpus(work / "corpus")
    firsts = [next(drawn(corpus, seed, None)).name for seed in (0, 1, 5, 0)]
    assert firsts[0] == firsts[-1]
    assert len(set(firsts)) > 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"names": ["nobody"]}, 'no recording named "nobody"'),
        ({"names": [UNSAYABLE]}, 'cannot say "one"'),
        ({"names": [FACELESS]}, "face is not seen"),
        ({"names": [TWICE], "sentences": 1}, "not both"),
        ({"sentences": 0}, "one or more"),
        ({"voice": TINY_VOICE, "other_voice": TINY_VOICE}, "two voices are the same"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(work, tmp_path, options, message):
    with pytest.raises(AvttsError, match=message):
        make(work, tmp_path / "set", **options)
    assert not list(tmp_path.iterdir())


def test_a_text_is_drawn_once_and_too_few_are_an_error(shared, work, tmp_path):
    corpus = copy_clips(shared, tmp_path / "corpus", [TWICE, UNSAYABLE])
    for kind in ("mp4", "txt"):
        shutil.copyfile(corpus / f"{TWICE}.{kind}", corpus / f"again.{kind}")
    voices = {"voice": work / "own", "other_voice": work / "other"}
    with pytest.raises(AvttsError, match="Ask for --sentences 1"):
        make_test_set(corpus, tmp_path / "set", sentences=2, **voices)
    assert list(tmp_path.iterdir()) == [corpus]
