import re

import pytest

from avtts.corpus.prompts import text_coverage
from tools.default_voice.script import script


@pytest.fixture(scope="module")
def texts():
    return script()


def words(text):
    return tuple(re.findall(r"[a-z']+", text.lower()))


def test_no_prompt_is_a_test_sentence(texts, shared):
    harvard = (shared / "data/text/harvard-sentences.txt").read_text().splitlines()
    arctic = re.findall(r'"(.*)"', (shared / "data/arctic-slt/clips/txt.done.data").read_text())
    assert len(harvard) > 300 and len(arctic) > 1000
    assert not set(map(words, texts)) & set(map(words, harvard + arctic))


@pytest.mark.parametrize("count", [300, 1500])
def test_a_first_part_has_the_sounds_the_questions_and_the_long_sentences(texts, count):
    part = texts[:count]
    assert text_coverage(part).running_diphones > 0.99
    assert sum(text.endswith("?") for text in part) / count == pytest.approx(0.1, abs=0.02)
    assert sum(len(text.split()) > 13 for text in part) / count > 0.07
