import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from avtts import Voice
from avtts.indexing.upgrade import KEEP_UNCHANGED
from avtts.inspection.summary import summarise
from avtts.speak.batch import speak_batch
from avtts.speak.registry import VoiceRegistry
from avtts.store.index import VERSION, save_index
from avtts.store.revision import locked, revise
from avtts.store.voice import open_voice
from avtts_voices import DEFAULT
from tests.small_builds import RELEASED_VOICE, contents
from tests.toy_voice import make_voice, varied_takes

TEXT = varied_takes()[1][0]


@pytest.fixture(scope="module")
def current(tmp_path_factory):
    return make_voice(tmp_path_factory.mktemp("current"), varied_takes()[:2])


def write_voice(path, voice, version):
    with revise(path) as revision, pytest.MonkeyPatch.context() as patch:
        patch.setattr("avtts.store.index.VERSION", version)
        shutil.copytree(voice.media.folder, revision.new_folder("media"), dirs_exist_ok=True)
        save_index(voice.index, revision.new_folder("index"))
        revision.commit()
    return path


@pytest.fixture
def old(current, tmp_path, monkeypatch):
    monkeypatch.setenv("AVTTS_USER_FOLDER", str(tmp_path / "user"))
    return write_voice(tmp_path / "old", current, VERSION - 1)


def speaks_as(current, path):
    return Voice.load(path).say(TEXT).audio.tobytes() == current.say(TEXT).audio.tobytes()


def test_an_older_index_is_upgraded_in_place_once(old, current, caplog):
    before = contents(old)
    assert summarise(old).minutes > 0
    assert contents(old) == before
    assert speaks_as(current, old) and speaks_as(current, old)
    assert caplog.text.count("Upgrading") == 1
    assert open_voice(old).index_is_current
    assert len(list(old.iterdir())) == 3


@pytest.mark.parametrize("why", ["read-only", "marked", "newer"])
def test_a_voice_that_must_not_change_is_upgraded_into_the_cache(old, current, caplog, why):
    if why == "read-only":
        old.chmod(0o555)
    elif why == "marked":
        old.with_name(KEEP_UNCHANGED).touch()
    else:
        write_voice(old, current, VERSION + 1)
    before = contents(old)
    assert speaks_as(current, old) and speaks_as(current, old)
    assert caplog.text.count("Upgrading") == 1
    assert contents(old) == before


def test_the_voices_in_the_repository_are_marked():
    assert all(voice.with_name(KEEP_UNCHANGED).exists() for voice in (DEFAULT, RELEASED_VOICE))


def test_a_damaged_cache_is_made_again(old, current, tmp_path):
    old.chmod(0o555)
    Voice.load(old).close()
    for path in (tmp_path / "user").rglob("*.npy"):
        path.write_bytes(path.read_bytes()[:128].ljust(path.stat().st_size, b"\0"))
    assert speaks_as(current, old)


def test_a_read_only_voice_speaks_without_a_cache(old, current, tmp_path, caplog):
    old.chmod(0o555)
    shutil.rmtree(tmp_path / "user")
    (tmp_path / "user").touch()
    assert speaks_as(current, old)
    assert "for this run only" in caplog.text


def test_a_voice_speaks_while_a_build_holds_it(old, current):
    with locked(old):
        assert speaks_as(current, old)


@pytest.mark.parametrize("mode", [0o755, 0o555], ids=["in place", "read-only"])
def test_of_two_processes_at_once_one_upgrades(old, tmp_path, mode):
    old.chmod(mode)
    outputs = [tmp_path / "a.wav", tmp_path / "b.wav"]
    command = [sys.executable, "-m", "avtts", "say", TEXT, "--voice", old, "-o"]
    running = [subprocess.Popen([*command, path], stderr=subprocess.PIPE) for path in outputs]
    assert sum(process.communicate()[1].count(b"Upgrading") for process in running) == 1
    assert outputs[0].read_bytes() == outputs[1].read_bytes()


def test_the_workers_of_a_batch_use_the_upgraded_voice(old, tmp_path):
    (tmp_path / "texts").mkdir()
    for name in "ab":
        (tmp_path / "texts" / f"{name}.txt").write_text(TEXT)
    arguments = (tmp_path / "texts", tmp_path / "made")
    assert len(speak_batch(*arguments, voice=old, jobs=2).made) == 2
    assert len(speak_batch(*arguments, voice=old, jobs=1).skipped) == 2


def test_requests_at_once_upgrade_a_served_voice_once(old, current, tmp_path, caplog):
    registry = VoiceRegistry([write_voice(tmp_path / "first", current, VERSION)], tmp_path)
    with ThreadPoolExecutor(3) as threads:
        voices = list(threads.map(registry.voice, ["old"] * 3))
    assert len({voice.stored.identity for voice in voices}) == 1
    assert caplog.text.count("Upgrading") == 1
