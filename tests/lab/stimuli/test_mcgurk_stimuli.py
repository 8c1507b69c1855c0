import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from avtts.cli import main
from avtts.errors import AvttsError
from avtts.lab.perception.mcgurk.trials import read_experiment
from avtts.lab.stimuli.conditions import NO_NOISE, Design
from avtts.lab.stimuli.mcgurk import make_mcgurk
from avtts.lab.stimuli.noise import Box
from avtts.lab.stimuli.syllables import filmed_syllable, release, spoken_syllable, usual_choices
from avtts.lab.study.design import open_study
from avtts.tables import write_table
from tests.lab.stimuli.measuring import (
    RATE,
    decibels,
    delayed,
    held,
    picture_delay,
    play,
    sound_delay,
    table,
)
from tests.small_builds import TINY_VOICE

SMALL = Design(auditory_noise=(3,), visual_noise=(0,), asynchronies=(0,), repetitions=2)
CLEAN = Design(
    auditory_noise=(NO_NOISE,), visual_noise=(NO_NOISE,), asynchronies=(0,), repetitions=1
)


@pytest.fixture(scope="module")
def made(tmp_path_factory, syllable_clips):
    folder = tmp_path_factory.mktemp("mcgurk")
    design = Design(asynchronies=(0, 500, -133), repetitions=1)
    make_mcgurk(folder, design, clips=syllable_clips)
    return folder


@pytest.fixture(scope="module")
def trials(made):
    return [(row, play(made / row["file"])) for row in table(made)]


@pytest.fixture(scope="module")
def sources(syllable_clips):
    return {name: play(path) for name, path in syllable_clips.items()}


def burst(source):
    """Seconds. The difference hides the hum of a voiced closure, and leaves the burst."""
    size = np.abs(np.diff(source.sound[0]))
    return np.argmax(size > 0.08 * size.max()) / RATE


def test_the_default_is_the_papers_design():
    conditions = Design().conditions()
    kinds = Counter((c.auditory, c.visual) for c in conditions)
    assert len(conditions) == 42
    assert [kinds[pair] for pair in [("ba", "ba"), ("ga", "ga"), ("ba", "ga")]] == [10] * 3
    assert sum(not (c.auditory and c.visual) for c in conditions) == 12
    assert {(c.auditory_noise, c.visual_noise) for c in conditions[12:]} == {
        (3, -6), (3, 3), (3, 12), (9, -6), (15, -6),
    }  # fmt: skip
    assert len({c.name() for c in conditions}) == 42


def test_asynchrony_in_the_files(trials, sources):
    seen_at = {}
    for row, played in trials:
        if row["visual_noise"] == "-6":  # A film is cut alike at every level.
            source = sources[row["visual"]]
            seen_at[row["visual"]] = burst(source) + picture_delay(played.luma, source.luma) / 25
    errors = []
    for row, played in trials:
        if row["auditory"] and row["visual"]:
            source = sources[row["auditory"]]
            heard_at = burst(source) + sound_delay(played.sound[0], source.sound[0]) / RATE
            errors.append(1000 * (seen_at[row["visual"]] - heard_at) - float(row["asynchrony"]))
            assert heard_at == pytest.approx(float(row["auditory_onset"]), abs=0.005)
    assert len(errors) == 45
    assert np.abs(errors).max() < 5


def test_noise_over_speech_in_the_files(made, trials, sources):
    stated = 10 ** (json.loads((made / "stimuli.json").read_text())["speech_level"] / 20)
    errors, gains = [], []
    for row, played in trials:
        if row["auditory"]:
            part = slice(*(round(float(row[f"auditory_{x}"]) * RATE) for x in ("onset", "end")))
            sound, source = played.sound[0], sources[row["auditory"]].sound[0]
            speech, sound = (
                delayed(source, sound_delay(sound, source), len(sound))[part],
                sound[part],
            )
            speech *= stated / speech.std()
            gains.append(sound @ speech / (speech @ speech))
            errors.append(decibels(sound - speech, speech) - float(row["auditory_noise"]))
            assert np.abs(played.sound).max() < 0.9
    assert 20 * np.log10(np.mean(gains)) == pytest.approx(0, abs=0.3)
    assert np.abs(errors).max() < 0.5


def test_noise_over_picture_in_the_files(made, trials, sources):
    mouth = Box(**json.loads((made / "stimuli.json").read_text())["mouth"])
    assert mouth.left < 64 < mouth.right and 64 < mouth.top < mouth.bottom < 128
    films = {(row["visual"], row["visual_noise"]): played.luma for row, played in trials}
    delays = {name: picture_delay(films[name, "-6"], sources[name].luma) for name in sources}
    for level in ("-6", "3", "12"):
        shown = np.array([films[name, level] for name in sources], float)
        clean = np.array([held(sources[n].luma, delays[n], shown.shape[1]) for n in sources], float)
        for mixed, face in (shown, clean), (mouth.of(shown), mouth.of(clean)):
            mixed, face = mixed - mixed.mean(), face - face.mean()
            face = face * np.vdot(mixed, face) / np.vdot(face, face)
            assert decibels(mixed - face, face) == pytest.approx(float(level), abs=0.5)


def test_the_noise_has_the_spectrum_of_the_onsets(trials, sources):
    def bands(sound):
        _, power = signal.welch(sound, nperseg=512)
        return np.sqrt(np.add.reduceat(power, [3, 6, 12, 24, 48, 96])[:-1])

    starts = {name: round(burst(source) * RATE) - 256 for name, source in sources.items()}
    onsets = sum(bands(s.sound[0, starts[name] :][:2400]) for name, s in sources.items())
    noise = sum(bands(p.sound[0]) for row, p in trials if row["auditory_noise"] == "15")
    assert np.ptp(20 * np.log10(onsets)) > 10
    assert np.ptp(20 * np.log10(noise / onsets)) < 4


def test_one_modality_alone_gives_nothing_else_away(trials):
    stills = [played.luma for row, played in trials if not row["visual"]]
    assert len(stills) == 6
    assert all(np.array_equal(still, stills[0]) for still in stills)
    assert np.diff(stills[0].astype(float), axis=0).std() < 0.5 < stills[0].std()
    assert [np.abs(p.sound).max() for row, p in trials if not row["auditory"]] == [0] * 6
    assert len({(played.luma.shape, played.sound.shape) for _, played in trials}) == 1


def test_the_tables_suit_study_fit_psychopy_and_jspsych(made, tmp_path):
    rows, builder = table(made), table(made, "psychopy.csv")
    assert [c.value for c in open_study(made).tasks["syllable"].choices] == ["ba", "da", "ga"]
    assert all(name.isidentifier() and name != "visual" for name in builder[0])
    assert [list(row.values()) for row in builder] == [list(row.values()) for row in rows]
    timeline = json.loads((made / "jspsych.json").read_text())
    assert [trial["stimulus"] for trial in timeline] == [[row["file"]] for row in rows]
    answers = [row | {"participant": "p", "response": "da"} for row in builder]
    write_table(tmp_path / "trials.csv", list(answers[0]), answers)
    assert len(read_experiment(tmp_path / "trials.csv").conditions) == len(rows) == 57


def test_a_seed_repeats_and_each_repetition_is_fresh(tmp_path):
    def files(name, seed):
        make_mcgurk(tmp_path / name, SMALL, voice=TINY_VOICE, seed=seed)
        return {path.name: path.read_bytes() for path in (tmp_path / name).rglob("*.*")}

    first, again, other = files("a", 1), files("b", 1), files("b", -1)
    assert first == again
    name = "hear-ba_3_see-ga_0_0ms_0{}.mp4".format
    assert first[name(1)] != other[name(1)]
    one, two = (play(tmp_path / "a" / "videos" / name(number)) for number in (1, 2))
    assert abs(np.corrcoef(one.sound[0], two.sound[0])[0, 1]) < 0.3
    assert np.std(one.luma.astype(float) - two.luma) > 20


def test_a_new_set_replaces_the_old_but_no_answers(tmp_path, capsys):
    make_mcgurk(tmp_path, CLEAN, voice=TINY_VOICE)
    (tmp_path / "videos" / "mine.mp4").touch()
    options = "--pair PA:ka --auditory-noise none --visual-noise none --asynchrony -80"
    with pytest.raises(SystemExit, match="0"):
        main(["stimuli", "mcgurk", "-o", str(tmp_path), "--voice", str(TINY_VOICE),
              "--repetitions", "1", *options.split()])  # fmt: skip
    assert capsys.readouterr().out.startswith("7 trials of 7 conditions")
    left = {f"videos/{path.name}" for path in (tmp_path / "videos").iterdir()}
    assert left == {"videos/mine.mp4", *(row["file"] for row in table(tmp_path))}
    (tmp_path / "data").mkdir()
    (tmp_path / "data/anna.csv").write_text("file,response")
    with pytest.raises(AvttsError, match="begun to answer"):
        make_mcgurk(tmp_path, CLEAN, voice=TINY_VOICE)


def test_a_given_onset_and_clips_of_two_frame_rates(tmp_path, film, syllable_clips, sources):
    clips = {"ba": film("b30.mp4", "ba", pause=330, fps=30), "ga": syllable_clips["ga"]}
    make_mcgurk(tmp_path, CLEAN, clips=clips, onsets={"ba": burst(sources["ba"]) + 0.05})
    congruent, mixed = (
        play(tmp_path / f"videos/hear-{heard}_none_see-ga_none_0ms_01.mp4")
        for heard in ("ga", "ba")
    )
    assert mixed.fps == pytest.approx(30)
    assert burst(congruent) - burst(mixed) == pytest.approx(0.05, abs=0.005)


@given(st.integers(40, 150), st.integers(20, 80), st.floats(0.03, 0.3))
def test_a_release_is_found_between_voicing_and_a_louder_vowel(closure, aspiration, strength):
    time = np.arange(RATE // 2) / RATE * 1000
    hiss = np.random.default_rng(0).normal(size=len(time))
    sound = 0.05 * np.sin(time) + strength * 0.1 * hiss * (time >= closure)
    sound += np.sin(4 * (time - closure - aspiration).clip(0))
    sound += 0.02 * hiss * (abs(time - closure / 3) < 1) * (closure > 100)  # A click of the lips.
    found = release(sound.astype(np.float32), 0.02, (closure + aspiration + 20) / 1000)
    assert 1000 * found == pytest.approx(closure, abs=2)


@pytest.mark.parametrize("syllable", ["pa", "ma", "aba"])
def test_a_clip_has_the_onset_that_its_voice_knows(film, syllable):
    spoken = spoken_syllable(syllable, TINY_VOICE)
    path = film(f"{syllable}.mp4", spoken.film.ssml)
    onset = (
        filmed_syllable(syllable, path, None).onset
        - sound_delay(play(path).sound[0], spoken.sound) / RATE
    )
    assert onset == pytest.approx(spoken.onset, abs=0.025 if syllable == "ma" else 0.003)


def test_usual_choices():
    assert usual_choices(["ipi", "iki"]) == ("ipi", "iti", "iki")
    with pytest.raises(AvttsError, match="--choices"):
        usual_choices(["ba", "fa"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"pairs": (("ba", "../x"),)}, "not a syllable"),
        ({"pairs": (("ba", "ba"),)}, "two different"),
        ({"auditory_noise": (3, float("nan"))}, "cannot be nan"),
        ({"visual_noise": ()}, "one or more"),
        ({"asynchronies": (0, 5000)}, "-2000 to 2000"),
        ({"repetitions": 0}, "1 to 20,000"),
        ({"repetitions": 10**9}, "1 to 20,000"),
    ],
)
def test_impossible_designs(change, message):
    with pytest.raises(AvttsError, match=message):
        Design(**change)


def test_unusable_sources_leave_nothing(tmp_path, film, syllable_clips):
    (tmp_path / "text.mp4").write_text("not a video")
    faults = {
        "no file": tmp_path / "missing.mp4",
        "cannot be read": tmp_path / "text.mp4",
        "differ in size": film("wide.mp4", "ga", left=32),
        "No face": film("blank.mp4", "ga", face=False),
        "too long for one syllable": film("long.mp4", "ga, and then a good many other words"),
    }
    for message, path in faults.items():
        with pytest.raises(AvttsError, match=message):
            make_mcgurk(tmp_path / "set", SMALL, clips=syllable_clips | {"ga": path})
    with pytest.raises(AvttsError, match="need clips of ba and ga"):
        make_mcgurk(tmp_path / "set", SMALL, clips={"ba": syllable_clips["ba"]})
    with pytest.raises(AvttsError, match="in seconds"):
        make_mcgurk(tmp_path / "set", SMALL, clips=syllable_clips, onsets={"ba": 380})
    assert [path.name for path in tmp_path.iterdir()] == ["text.mp4"]
