from dataclasses import dataclass, field

import numpy as np
import pytest

from avtts.corpus.find import find_corpus
from avtts.errors import AvttsError
from tools.default_voice import listener, takes
from tools.default_voice.speaker import MARGIN, RATE, SPEAKERS, with_margins
from tools.default_voice.takes import load_takes, record, records_folder

TEXTS = ["The cat sat down.", "A dog ran home.", "Birds can sing."]
SECOND = 1 / 60


@dataclass
class Hummer:
    """Hums for a second, whatever it is given."""

    said: list = field(default_factory=list, repr=False)

    def say(self, symbols, voices):
        self.said.append(symbols)
        return with_margins(0.3 * np.sin(np.arange(RATE) / 20))


def test_a_take_has_even_margins_and_keeps_its_level():
    sound = with_margins(np.pad(0.3 * np.sin(np.arange(RATE) / 20), (2400, 24000)))
    assert len(sound) / RATE == pytest.approx(1 + 2 * MARGIN)
    assert sound.max() == pytest.approx(0.3, abs=0.001)
    assert 0 < np.abs(sound[: round(MARGIN * RATE)]).max() < 1e-4


def test_missing_voice_files_are_named(tmp_path):
    with pytest.raises(AvttsError, match="kokoro-js"):
        SPEAKERS["heart"].say("hˈI.", tmp_path)


def test_recording_stops_at_the_minutes_and_resumes(tmp_path):
    corpus, speaker = tmp_path / "sounds", Hummer()
    record(TEXTS, 1.5 * SECOND, corpus, speaker, tmp_path)
    assert {found.text.strip() for found in find_corpus(corpus).recordings} == set(TEXTS[:2])
    record(TEXTS[::-1], 1.5 * SECOND, corpus, speaker, tmp_path)
    assert len(speaker.said) == 2
    record(TEXTS, 1, corpus, speaker, tmp_path)
    assert len(speaker.said) == len(load_takes(corpus)) == 3


def test_only_takes_whose_phones_changed_are_remade(tmp_path, monkeypatch):
    corpus, speaker, spell = tmp_path / "sounds", Hummer(), takes.spell
    record(TEXTS, 1, corpus, Hummer(), tmp_path)
    monkeypatch.setattr(takes, "spell", lambda sentence: spell(sentence).replace("kˈæt", "kˈɑt"))
    record(TEXTS, 0, corpus, speaker, tmp_path)
    assert speaker.said == ["ðə kˈɑt sˈæt dˈWn."]


def test_a_misheard_take_leaves_the_corpus_and_is_replaced(tmp_path, monkeypatch):
    corpus = tmp_path / "sounds"
    record(TEXTS, 1.5 * SECOND, corpus, Hummer(), tmp_path)
    monkeypatch.setattr(listener, "load_whisper", lambda size: None)
    monkeypatch.setattr(listener, "transcribe", lambda *_: TEXTS[0])
    (doubted,) = [take for take in listener.check(corpus) if take.doubted]
    assert doubted.text == TEXTS[1]
    assert doubted.sound(records_folder(corpus)).exists()

    monkeypatch.setattr(listener, "transcribe", lambda *_: pytest.fail("It was heard before."))
    listener.check(corpus)
    record(TEXTS, 1.5 * SECOND, corpus, Hummer(), tmp_path)
    assert {found.text.strip() for found in find_corpus(corpus).recordings} == {TEXTS[0], TEXTS[2]}
