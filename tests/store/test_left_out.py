import shutil

import pytest

from avtts.store.left_out import save_left_out
from avtts.store.packets import PacketWriter
from avtts.store.records import LeftOut
from avtts.store.revision import revise
from avtts.store.voice import open_voice
from tests.small_builds import RELEASED_VOICE, contents

PRIVATE = (LeftOut("Łódź diary", 'it is wrong near "my secret"'),)


def write_voice(path, own_list=None):
    """The sample, without its list of what was left out, or with one as avtts 0.1.0 wrote it."""
    sample = open_voice(RELEASED_VOICE)
    with revise(path) as revision:
        media, ignored = revision.new_folder("media"), shutil.ignore_patterns("left-out-*")
        shutil.copytree(sample.media.folder, media, ignore=ignored, dirs_exist_ok=True)
        shutil.copytree(sample.index_folder, revision.new_folder("index"), dirs_exist_ok=True)
        if own_list:
            with PacketWriter(media, "left-out") as packets:
                packets.add(own_list)
        revision.commit()
    return path


@pytest.fixture(autouse=True)
def own_user_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("AVTTS_USER_FOLDER", str(tmp_path / "user"))


def test_only_the_builder_finds_the_list_even_after_a_move(tmp_path, monkeypatch, cli):
    voice = write_voice(tmp_path / "voice")
    before = contents(voice)
    save_left_out(voice, PRIVATE)
    assert contents(voice) == before
    moved = voice.rename(tmp_path / "moved")
    assert open_voice(moved).left_out() == PRIVATE
    monkeypatch.setenv("AVTTS_USER_FOLDER", str(tmp_path / "another user"))
    assert "Left out    not known" in cli("inspect", moved).stdout


def test_two_voices_of_the_same_media_keep_their_own_lists(tmp_path):
    first, second = write_voice(tmp_path / "first"), write_voice(tmp_path / "second")
    save_left_out(first, PRIVATE)
    save_left_out(second, ())
    assert (open_voice(first).left_out(), open_voice(second).left_out()) == (PRIVATE, ())


def test_the_list_inside_a_released_voice_is_still_read(tmp_path):
    voice = write_voice(tmp_path / "voice", b'["bad", "it is silent"]')
    assert open_voice(voice).left_out() == (LeftOut("bad", "it is silent"),)
