import pytest

from avtts.corpus.find import find_corpus


@pytest.fixture(scope="session")
def arctic(shared):
    return find_corpus(shared / "data/arctic-slt/clips").recordings
