import math
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from avtts import AvttsError, Voice
from avtts.store.blocking import block, unblock
from avtts.store.records import Block
from avtts.store.voice import open_voice
from tests.small_builds import TINY_VOICE


@pytest.fixture
def voice(tmp_path):
    return shutil.copytree(TINY_VOICE, tmp_path / "voice")


@pytest.fixture
def name(voice):
    return open_voice(voice).media.recordings[0]


def test_a_blocked_unit_is_not_chosen_until_it_is_unblocked(cli, voice):
    def units():
        return list(Voice.load(voice).say("Is it possible?", approximate=True).units)

    before = units()
    bad = before[len(before) // 2]
    result = cli("block", voice, bad.recording, bad.source_start, bad.source_end)
    assert f"Blocked: {bad.recording} from" in result.stdout
    middle = (bad.source_start + bad.source_end) / 2
    same_take = [unit for unit in units() if unit.recording == bad.recording]
    assert not any(unit.source_start < middle < unit.source_end for unit in same_take)
    assert cli("block", voice, bad.recording, "--undo").stdout == "Nothing is blocked.\n"
    assert units() == before


def test_blocks_merge_and_split(voice, name):
    block(voice, name, 0.5, 1.0)
    assert block(voice, name, 0.75, 1.5) == (Block(name, 0.5, 1.5),)
    assert block(voice, f"{name}.MP4") == (Block(name),)
    assert unblock(voice, name, 1, 2) == (Block(name, 0, 1), Block(name, 2, math.inf))
    assert open_voice(voice).blocked == (Block(name, 0, 1), Block(name, 2, math.inf))


def test_blocks_made_at_once_are_all_kept(voice):
    names = set(open_voice(voice).media.recordings)
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda name: block(voice, name), names))
    assert {stretch.recording for stretch in open_voice(voice).blocked} == names


@pytest.mark.parametrize(
    ("suffix", "times", "message"),
    [
        ("x", (), "Did you mean"),
        ("", (1.0,), "a start and a later end"),
        ("", (2.0, 1.0), "a start and a later end"),
        ("", (math.nan, 1.0), "a start and a later end"),
        ("", (500.0, 900.0), "uses nothing of"),
    ],
)
def test_a_block_that_would_do_nothing_is_refused(voice, name, suffix, times, message):
    with pytest.raises(AvttsError, match=message):
        block(voice, name + suffix, *times)
    assert open_voice(voice).blocked == ()


def test_damaged_blocks_are_not_passed_over(voice):
    (voice / "blocked.json").write_text('[{"recording": ')
    with pytest.raises(AvttsError, match=r"blocked\.json is damaged"):
        open_voice(voice)
