"""`tests/data/tiny-voice` is of format 1. It must stay as it was released."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest

from avtts import AvttsError, Voice
from avtts.indexing.upgrade import reindex_voice
from avtts.inspection.summary import summarise
from avtts.store import voice as opening
from avtts.store.integrity import verify_part
from avtts.store.manifest import read_manifest
from avtts.store.voice import open_voice
from tests.small_builds import RELEASED_VOICE, SAMPLE_OF_FORMAT_2, TINY_VOICE, contents


@pytest.fixture
def voice(tmp_path):
    return shutil.copytree(TINY_VOICE, tmp_path / "voice")


def edit_manifest(voice, edit):
    fields = json.loads((voice / "manifest.json").read_text())
    edit(fields)
    (voice / "manifest.json").write_text(json.dumps(fields))


def test_the_media_of_format_1_read_as_they_were_written():
    media = open_voice(RELEASED_VOICE).media
    assert media.folder.name == "media-d6edd7306a6d70cd"
    text, alignment = media.utterance(0)
    assert (media.recordings[0], text[:15]) == ("take-1", "Did the plumber")
    assert alignment.phones[:4] == ["SIL", "D", "IH1", "D"]
    assert alignment.bounds[:4].tolist() == [0, 0.3475, 0.43, 0.495]
    assert media.sound(0, 6000).std() < 0.01 < 0.05 < media.sound(10320, 11880).std()
    assert media.pictures.times[:3].tolist() == [0, 960, 1920]


def test_a_voice_of_format_1_opens_and_speaks_with_its_face():
    before = contents(RELEASED_VOICE)
    speech = Voice.load(RELEASED_VOICE).say("Is it possible?")
    assert [word.word for word in speech.words] == ["is", "it", "possible"]
    assert 0.02 < np.std(speech.audio) < 0.2
    frames = np.array(list(speech.frames()))
    assert len(frames) == pytest.approx(25 * len(speech.audio) / speech.sample_rate, abs=1)
    assert np.ptp(frames, axis=0).max() > 30
    assert contents(RELEASED_VOICE) == before


def test_opening_needs_no_codec():
    script = f"""import sys, avtts.store.voice as v; v.open_voice({str(TINY_VOICE)!r})
sys.exit(any(name in sys.modules for name in ["av", "cv2", "filelock"]))"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_missing_or_truncated_file_is_a_clear_error(voice):
    for name, content in contents(voice).items():
        if content:
            (voice / name).write_bytes(content[: len(content) // 2])
            with pytest.raises(AvttsError, match="cut short"):
                open_voice(voice)
        (voice / name).unlink()
        with pytest.raises(AvttsError, match="is missing"):
            open_voice(voice)
        (voice / name).write_bytes(content)


def test_one_changed_bit_is_found_by_inspect_and_reindex(voice):
    path = open_voice(voice).media.folder / "sound-0.bin"
    path.write_bytes(path.read_bytes()[:-1] + bytes([path.read_bytes()[-1] ^ 1]))
    for command in (summarise, reindex_voice):
        with pytest.raises(AvttsError, match="has changed"):
            command(voice)


def test_the_sample_of_format_1_is_as_it_was_released():
    manifest = read_manifest(RELEASED_VOICE)
    assert manifest.index.folder == "index-b0160f5ad432c3fe"
    for part in (manifest.media, manifest.index):
        verify_part(RELEASED_VOICE, part)


def test_the_sample_of_format_2_is_as_it_was_made():
    manifest = read_manifest(SAMPLE_OF_FORMAT_2)
    assert (manifest.format, manifest.language) == (2, "en")
    assert manifest.media.folder == "media-5869f48ecbc58490"
    verify_part(SAMPLE_OF_FORMAT_2, manifest.media)


def test_a_new_index_leaves_a_voice_its_format(voice):
    reindex_voice(voice)
    assert (read_manifest(voice).format, read_manifest(voice).language) == (1, "en")


@pytest.mark.parametrize(("language", "error"), [("de", "speaks only English"), (None, "damaged")])
def test_a_voice_must_name_a_language_that_is_spoken(voice, language, error):
    edit_manifest(voice, lambda fields: fields.update(format=2, language=language))
    with pytest.raises(AvttsError, match=error):
        open_voice(voice)


@pytest.mark.parametrize("kept", [0, 128, 0.5], ids=["all", "but the header", "the second half"])
def test_every_zeroed_file_is_noticed_on_opening(voice, kept):
    open_voice(voice)
    for name, content in contents(voice).items():
        head = content[: int(kept * len(content)) if kept < 1 else kept]
        if (zeroed := head.ljust(len(content), b"\0")) != content:
            (voice / name).write_bytes(zeroed)
            with pytest.raises(AvttsError, match="damaged" if kept else re.escape(Path(name).name)):
                open_voice(voice)
            (voice / name).write_bytes(content)


def test_a_voice_is_read_through_only_once(voice, monkeypatch):
    open_voice(voice)
    monkeypatch.delattr("hashlib.file_digest")
    assert len(open_voice(voice).media) == 8


def test_closing_unmaps_every_file(voice):
    def mapped():
        return [map.path for map in psutil.Process().memory_maps() if str(voice) in map.path]

    with Voice.load(voice) as speaker:
        speaker.write("Is it possible?", voice.with_name("said.mp4"))
        assert mapped()
    assert not mapped()
    speaker.close()
    with pytest.raises(AvttsError, match="has been closed"):
        speaker.say("Is it possible?")


def test_a_newer_format_asks_for_an_upgrade(voice):
    edit_manifest(voice, lambda fields: fields.update(format=3, media="who knows"))
    with pytest.raises(AvttsError, match=r"newer.*Upgrade"):
        open_voice(voice)


@pytest.mark.parametrize("name", ["../elsewhere", "/elsewhere", "a/../../b", "C:\\b", ""])
def test_no_path_in_a_manifest_leaves_the_folder(voice, name):
    for field in ({"folder": name}, {"files": {name: 0}}):
        shutil.copy(TINY_VOICE / "manifest.json", voice)
        edit_manifest(voice, lambda fields, field=field: fields["media"].update(field))
        with pytest.raises(AvttsError, match="does not name the parts"):
            open_voice(voice)


def test_what_is_not_a_voice_is_called_so(tmp_path):
    with pytest.raises(AvttsError, match="is not a voice"):
        open_voice(tmp_path)
    with pytest.raises(AvttsError, match="There is no voice"):
        reindex_voice(tmp_path / "typo")
    assert not list(tmp_path.iterdir())


def test_a_voice_that_is_replaced_while_it_opens_opens_anew(voice, monkeypatch):
    now = read_manifest(voice)
    stale = [replace(now, index=replace(now.index, folder=f"index-{'0' * 16}"))]
    monkeypatch.setattr(
        opening, "read_manifest", lambda v: stale.pop() if stale else read_manifest(v)
    )
    assert open_voice(voice).index_folder == voice / now.index.folder
