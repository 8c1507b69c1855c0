import json
import shutil
from pathlib import Path

import pytest

from avtts import AvttsError, Voice
from avtts.speak.registry import VoiceRegistry
from avtts.web.serve.faces import FaceRegistry
from avtts_voices import BUILT_IN
from tests.small_builds import TINY_VOICE


@pytest.fixture
def studio(tmp_path, monkeypatch):
    monkeypatch.setenv("AVTTS_USER_FOLDER", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    shutil.copytree(TINY_VOICE, tmp_path / "studio/voices/Anna Lee")
    return tmp_path / "studio/voices"


def test_a_voice_is_found_by_its_name_in_any_case(studio):
    assert Voice.load("anna lee").stored.path == studio / "Anna Lee"
    assert Voice.load("Man").stored.path == BUILT_IN["man"]
    with pytest.raises(AvttsError, match="default, woman, man, Anna Lee"):
        Voice.load("ann")


def test_a_voice_of_the_users_comes_before_a_built_in_one_but_another_folder_does_not(studio):
    (studio.parents[1] / "woman").mkdir()
    shutil.copytree(TINY_VOICE, "man")
    assert Voice.load("woman").stored.path == BUILT_IN["woman"]
    assert len(Voice.load("man").media) == len(Voice.load(TINY_VOICE).media)


def test_the_list_names_every_voice_and_a_damaged_one_does_not_stop_it(studio, cli):
    (studio / "broken").mkdir()
    (studio / "broken/manifest.json").write_text('{"kind": "avtts voice"}')
    listed = {voice["name"]: voice for voice in json.loads(cli("voices", "--json").stdout)}
    assert [name for name in listed if not listed[name]["built_in"]] == ["Anna Lee", "broken"]
    assert "cannot be used" in listed["broken"]["description"]
    assert "with a portrait" in cli("voices").stdout.splitlines()[2]


def test_batch_workers_and_faces_take_names(studio, cli, tmp_path):
    (tmp_path / "list.txt").write_text("Hello.\nGoodbye.\n")
    options = "--voice", "man", "--face", "anna lee", "--jobs", 2, "--approximate"
    assert cli("batch", "list.txt", "-o", "out", *options).returncode == 0
    assert len(list((tmp_path / "out").glob("*.mp4"))) == 2


def test_a_server_offers_each_voice_once(studio):
    assert list(VoiceRegistry([], studio).paths()) == ["default", "man", "Anna Lee"]
    assert list(VoiceRegistry([TINY_VOICE], studio).paths()) == [
        "default",
        "woman",
        "man",
        "Anna Lee",
    ]


def test_a_studio_voice_hides_a_built_in_one_in_every_letter_case(studio):
    shutil.copytree(TINY_VOICE, studio / "Man")
    assert {Voice.load(name).stored.path for name in ("man", "Man", "MAN")} == {studio / "Man"}
    assert VoiceRegistry([], studio).find("man") == studio / "Man"


def test_a_server_takes_the_names_that_the_commands_do(studio):
    registry = VoiceRegistry([Path("man"), Path("woman")], studio)
    assert registry.voice("Woman").stored.path == BUILT_IN["woman"]
    assert registry.find("default") == BUILT_IN["man"]
    assert registry.find("anna lee") == studio / "Anna Lee"
    assert registry.find(str(studio / "Anna Lee")) is None
    assert FaceRegistry(VoiceRegistry([], studio)).face("woman").path == BUILT_IN["woman"].resolve()
