import shutil

import numpy as np
import pytest

from avtts.building.check import check_corpus
from avtts.errors import AvttsError
from tests.corpus.making import in_noise, syllable, write


def test_each_fault_is_named(tmp_path):
    sounds = {
        "fine": syllable(9),
        "silent": syllable() * 0,
        "short": syllable(0.3),
        "odd": syllable(),
    }
    sounds["clipped"] = np.clip(syllable() * 300, -1, 1)
    for name, samples in sounds.items():
        write(tmp_path / f"{name}.wav", samples)
    (tmp_path / "broken.wav").write_text("no sound")
    texts = dict.fromkeys([*sounds, "broken"], "Far too many words for it") | {"odd": "你好"}
    (tmp_path / "transcripts.tsv").write_bytes(
        "".join(f"{n}\t{t}\n" for n, t in texts.items()).encode()
    )

    found = check_corpus(tmp_path)
    wanted = {
        "broken": "cannot be read",
        "clipped": "clipped",
        "odd": "text",
        "short": "short",
        "silent": "silent",
    }
    assert [problem.name for problem in found.problems] == list(wanted)
    assert all(wanted[problem.name] in problem.reason for problem in found.problems)
    assert (found.recordings, found.minutes) == (1, pytest.approx(0.15))
    assert found.voice_bytes == pytest.approx(9 * 32000)
    assert not found.mostly_unusable


def test_the_command_finds_a_missing_face_and_estimates_the_build(tmp_path, grid, cli):
    shutil.copy(grid[0].sound, tmp_path / "face.mp4")
    write(tmp_path / "wall.mp4", syllable(), "aac", video="h264")
    (tmp_path / "transcripts.tsv").write_text(f"face\t{grid[0].text}\nwall\tAh.")
    result = cli("check", tmp_path)
    assert result.returncode == 0
    assert result.stdout.startswith("wall: no face was found in it\n1 usable recording, ")
    assert "MB of disk" in result.stdout


def test_loud_noise_is_pointed_out_but_left_to_the_build(tmp_path, clip):
    text, samples, _ = clip
    for ratio in (8, 20):
        write(tmp_path / f"{ratio}.wav", in_noise(samples, ratio))
    (tmp_path / "script.txt").write_text(text)
    found = check_corpus(tmp_path)
    assert (found.noisy, found.recordings) == (("8",), 2)


def test_the_command_fails_if_a_build_would(tmp_path, cli):
    write(tmp_path / "a.wav", syllable())
    result = cli("check", tmp_path)
    assert (result.returncode, result.stdout[:17]) == (1, "a: it has no text")
    assert "Most of the corpus is unusable" in result.stderr


def test_a_folder_without_recordings_is_an_error(tmp_path):
    with pytest.raises(AvttsError, match="no recordings"):
        check_corpus(tmp_path)
    with pytest.raises(AvttsError, match="does not exist"):
        check_corpus(tmp_path / "missing")
