"""A voice, ready to speak."""

from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Self, Unpack

from avtts.errors import AvttsError
from avtts.progress import Progress, no_progress
from avtts.render.sound import Pacing
from avtts.selection.exact_match import exact_match
from avtts.selection.inventory import Inventory, make_inventory
from avtts.selection.pronunciation import pronounce
from avtts.selection.search import select
from avtts.speak.breaths import BREATH_SECONDS, breath_groups
from avtts.speak.output import Outputs, write_outputs
from avtts.speak.passage import Passage, make_passage
from avtts.speak.settings import FilePath, Options, Settings, make_settings
from avtts.speak.speech import Speech
from avtts.store.index import Index, load_index
from avtts.store.records import Block
from avtts.store.voice import StoredVoice, open_voice
from avtts_frontend import Sentence, TextError, read
from avtts_voices import DEFAULT

LEAD_SECONDS = 0.24
"""The silence before a sentence, in which the mouth leaves its rest."""
_SENTENCE_PAUSE, _PARAGRAPH_PAUSE = 0.56, 0.9
_SHORTEST_PAUSE = 0.52
"""Between sentences, at any rate: time for the mouth to come to rest and to leave it."""
_LEAST_BREAK = 0.01
"""Even a break of nothing has a sample or more, so that each phone has a length."""


class Voice:
    """One speaker's recordings. Threads may share a voice.

    The keywords of `say`, `stream` and `write` are those of `avtts.speak.settings.Options`.
    """

    def __init__(self, stored: StoredVoice, index: Index) -> None:
        self.stored, self.media, self.index = stored, stored.media, index
        self._inventories = lru_cache(maxsize=4)(partial(_inventory, stored, index))

    @classmethod
    def load(cls, path: FilePath | None = None) -> Self:
        """Open the voice in a folder, or the default voice."""
        stored = open_voice(DEFAULT if path is None else path)
        return cls(stored, load_index(stored.index_folder))

    def say(self, text: str, **options: Unpack[Options]) -> Speech:
        """Speak a whole text."""
        return Speech(text, list(self.passages(text, make_settings(**options))))

    def stream(self, text: str, **options: Unpack[Options]) -> Iterator[Speech]:
        """Speak a sentence or a breath at a time. End to end, the parts are what `say` gives."""
        passages = self.passages(text, make_settings(**options))
        return (Speech(text, [passage]) for passage in passages)

    def write(
        self,
        text: str,
        path: FilePath,
        *,
        subtitles: FilePath | None = None,
        marks: FilePath | None = None,
        explain: FilePath | None = None,
        progress: Progress = no_progress,
        **options: Unpack[Options],
    ) -> None:
        """Speak a text of any length into files, as `Speech.save` does, in flat memory."""
        settings, outputs = make_settings(**options), Outputs.of(path, subtitles, marks, explain)
        outputs.check(self.media)
        self.check(text, settings)
        write_outputs(text, self.passages(text, settings, progress), self.media, outputs)

    def check(self, text: str, settings: Settings) -> None:
        """Raise the error that speaking `text` would meet, without speaking it."""
        for _ in self.sentences(text, settings):
            pass

    def inventory(self, settings: Settings) -> Inventory:
        """The demiphones that are neither blocked nor excluded."""
        return self._inventories(settings.exclude)

    def sentences(self, text: str, settings: Settings) -> Iterator[Sentence]:
        """The sentences of `text`, as this speaker would pronounce them."""
        phones, sentence = self.inventory(settings).phones, None
        for sentence in read(text, settings.lexicon):
            yield pronounce(
                text, sentence, self.index.speaker_lexicon, phones, settings.approximate
            )
        if sentence is None:
            raise TextError("There is nothing to say: the text has no words. Give it some.")

    def passages(
        self, text: str, settings: Settings, progress: Progress = no_progress
    ) -> Iterator[Passage]:
        """Select and render each sentence in turn, or each breath of a long one."""
        media, inventory, frame, lead = self.media, self.inventory(settings), 0, LEAD_SECONDS
        for sentence in self.sentences(text, settings):
            exact = exact_match(media, inventory, sentence.phrases)
            for part in [sentence] if exact else breath_groups(sentence):
                selection = exact or select(inventory, part.phrases, settings.weights)
                after, next_lead = _shared_pause(part, settings.rate)
                pacing = Pacing(settings.rate, max(lead, part.pause_before), after)
                passage = make_passage(media, self.index, selection, pacing, frame, part.marks)
                yield passage
                frame, lead = frame + passage.frame_count, next_lead
            progress("Speaking", sentence.span[1], len(text))


def _shared_pause(sentence: Sentence, rate: float) -> tuple[float, float]:
    """The seconds of the pause after a sentence that go with it, and with the next one."""
    pause = sentence.phrases[-1].pause
    goes_on = sentence.phrases[-1].kind == "continuation" and not sentence.ends_paragraph
    if pause is None and goes_on and not sentence.ends_text:
        pause = BREATH_SECONDS / min(rate, 1)
    elif pause is None:
        usual = _PARAGRAPH_PAUSE if sentence.ends_paragraph else _SENTENCE_PAUSE
        pause = max(usual / rate, _SHORTEST_PAUSE)
    elif sentence.ends_text:  # A closing break is all its own, and leaves the mouth time to shut.
        return max(pause, _SHORTEST_PAUSE - LEAD_SECONDS), 0.0
    pause = max(pause, _LEAST_BREAK)
    lead = min(LEAD_SECONDS, pause / 2)
    return pause - lead, lead


def _inventory(stored: StoredVoice, index: Index, exclude: frozenset[str]) -> Inventory:
    media = stored.media
    if exclude and (unknown := exclude - {*media.recordings, *(p.name for p in media.left_out)}):
        raise AvttsError(
            f'The voice has no recording named "{min(unknown)}". Give a name without its '
            f"extension, as listed by: avtts inspect {stored.path} --json"
        )
    inventory = make_inventory(media, index, [*stored.blocked, *map(Block, exclude)])
    if len(inventory.phones) < 2 or "SIL" not in inventory.phones:
        raise AvttsError("Nothing is left of the voice to speak with. Exclude or block less of it.")
    return inventory
