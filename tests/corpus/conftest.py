"""Real clips for the corpus tests, decoded once."""

import pytest

from avtts.corpus.find import find_corpus
from avtts.corpus.takes import align_recording
from avtts.media.decode_sound import read_sound
from tests.corpus.making import RATE


@pytest.fixture(scope="session")
def grid(shared):
    return find_corpus(shared / "data/grid/clips").recordings


@pytest.fixture(scope="session")
def arctic(shared):
    return find_corpus(shared / "data/arctic-slt/clips").recordings


@pytest.fixture(scope="session")
def clip(grid):
    """One recording's text, samples and stretch."""
    (stretch,) = align_recording(grid[2], None)
    return grid[2].text, read_sound(grid[2].sound, RATE), stretch


@pytest.fixture(scope="session")
def aligned(grid):
    """Thirty recordings, each with its stretch."""
    return [(recording, *align_recording(recording, None)) for recording in grid[2::30]]
