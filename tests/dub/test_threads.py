"""One alignment never disturbs another, in another thread or after an interrupt."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from avtts import Voice
from avtts.aligner import SAMPLE_RATE, align, divide_text
from avtts.aligner.model import Scorer
from avtts.media.decode_sound import read_sound
from avtts_frontend import read

TEXT = "The birds sang in the garden."
PHRASES = [phrase for sentence in read(TEXT) for phrase in sentence.phrases]


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    Voice.load().write(TEXT, path := tmp_path_factory.mktemp("sound") / "said.wav")
    return path


@pytest.fixture(params=["align", "listen"])
def find_times(request, sound):
    if request.param == "align":
        return lambda: align(read_sound(sound, SAMPLE_RATE), PHRASES).bounds.tolist()
    return lambda: [whole[:2] for whole, _ in divide_text(sound, TEXT, PHRASES, 0.0)]


def in_the_next_pass(monkeypatch, action):
    """Call `action` once, when a search has started on a sound."""

    def blocks(scorer, features):
        monkeypatch.undo()
        first, *rest = scorer.blocks(features)
        yield first
        action()
        yield from rest

    monkeypatch.setattr(Scorer, "blocks", blocks)


def test_two_threads_find_what_one_does(find_times, monkeypatch):
    alone, meanwhile = find_times(), []
    with ThreadPoolExecutor(1) as other:
        in_the_next_pass(monkeypatch, lambda: meanwhile.append(other.submit(find_times).result()))
        assert [find_times()] == meanwhile == [alone]


def test_a_second_try_works_after_ctrl_c(find_times, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    expected = find_times()
    in_the_next_pass(monkeypatch, interrupt)
    with pytest.raises(KeyboardInterrupt):
        find_times()
    assert find_times() == expected
