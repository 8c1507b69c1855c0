"""Fixtures for every test: the shared data, and the command line."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_configure(config):
    """The tests, and the commands that they run, keep out of the user's own folders."""
    folder = tempfile.TemporaryDirectory(prefix="avtts-tests-", ignore_cleanup_errors=True)
    os.environ["AVTTS_USER_FOLDER"] = folder.name
    config.add_cleanup(folder.cleanup)


def need(found, what):
    """Skip for want of `what`, except in CI, where nothing may skip."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def shared():
    need(SHARED.is_dir(), "the recordings and text in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def chromium():
    path = shutil.which("chromium")
    need(path, "chromium on PATH")
    return path


@pytest.fixture(scope="session")
def cli():
    """Run `avtts` in a new process. No command may end in a traceback."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "avtts", *map(str, arguments)]
        result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """A sound-only voice of 41 short takes of `toy_voice.WORDS`, at various pitches and levels."""
    from tests.toy_voice import make_voice, varied_takes

    return make_voice(tmp_path_factory.mktemp("toy"), varied_takes())


@pytest.fixture(scope="session")
def faceless(tmp_path_factory):
    """A voice named "toy", of sound alone at 16 kHz, which lacks most phones."""
    from avtts import Voice
    from avtts.indexing.index import write_index
    from avtts.store.revision import revise
    from tests.toy_voice import make_voice, varied_takes

    folder = tmp_path_factory.mktemp("faceless")
    media = make_voice(folder, varied_takes()[:2]).media
    with revise(folder / "toy") as revision:
        shutil.copytree(media.folder, revision.new_folder("media"), dirs_exist_ok=True)
        write_index(media, revision.new_folder("index"))
        revision.commit()
    return Voice.load(folder / "toy")
