import os
import shutil

import pytest

from avtts.store.integrity import verify_part
from avtts.store.manifest import read_manifest
from avtts.store.revision import revise
from tests.small_builds import contents


def write(voice, content):
    with revise(voice) as revision:
        for kind in ("media", "index"):
            (revision.new_folder(kind) / "file").write_bytes(content)
        revision.commit()


def test_a_voice_is_whole_wherever_a_kill_stops_its_replacement(tmp_path):
    voice, moments = tmp_path / "voice", []
    write(voice, b"old")

    def snapshot_before(change):
        def changed(*arguments, **options):
            moments.append(shutil.copytree(voice, tmp_path / str(len(moments))))
            return change(*arguments, **options)

        return changed

    with pytest.MonkeyPatch.context() as patch:
        for name in ("rename", "replace", "unlink", "rmdir", "fsync"):
            patch.setattr(os, name, snapshot_before(getattr(os, name)))
        write(voice, b"new")
    seen = []
    for moment in moments:
        manifest = read_manifest(moment)
        parts = (manifest.media, manifest.index)
        seen.append(b" ".join((moment / part.folder / "file").read_bytes() for part in parts))
        write(moment, b"new")
        assert contents(moment) == contents(voice)
    assert list(dict.fromkeys(seen)) == [b"old old", b"new new"]


def test_a_rebuild_mends_a_damaged_voice_and_keeps_the_files_of_its_user(tmp_path):
    write(tmp_path, b"same")
    (tmp_path / "LICENSE").write_text("mine")
    (tmp_path / read_manifest(tmp_path).media.folder / "file").write_bytes(b"sane")
    (tmp_path / "manifest.json").write_text("{")
    write(tmp_path, b"same")
    verify_part(tmp_path, read_manifest(tmp_path).media)
    assert (tmp_path / "LICENSE").read_text() == "mine"
