"""A voice that says a recorded sentence without using any take of it."""

from collections.abc import Iterator

from avtts.errors import UnusableRecording
from avtts.lab.testset.sentences import Original, wording
from avtts.prosody.pauses import Margins
from avtts.render.passage import Chosen, Passage
from avtts.selection.inventory import make_inventory
from avtts.selection.pronunciation import pronounce
from avtts.selection.search import select
from avtts.speak.settings import Settings
from avtts.speak.voice import Voice
from avtts.store.records import Block
from avtts_frontend import Lexicon, read
from avtts_frontend.phones import SILENCE

_SHORTEST_SILENCE = 0.1
"""Seconds in which the mouth can leave its rest or return to it."""


class HeldOutVoice:
    def __init__(self, voice: Voice, lexicon: Lexicon | None) -> None:
        self.voice, self._lexicon = voice, lexicon
        self._wordings = [wording(voice.media.utterance(n)[1]) for n in range(len(voice.media))]

    def takes(self, original: Original) -> Iterator[Block]:
        """The sentence's own recording, and each utterance that says all or most of it."""
        yield original.block
        media, words = self.voice.media, wording(original.segment.alignment)
        for number, said in enumerate(self._wordings):
            if words in said or (said in words and 2 * len(said) >= len(words)):
                start = float(media.offsets[number])
                length = (media.starts[number + 1] - media.starts[number]) / media.sample_rate
                yield Block(media.recordings[number], start, start + length)

    def say(self, original: Original, settings: Settings, first_frame: int = 0) -> Passage:
        """The sentence from its text, with the silence that the recording has on each side."""
        voice, text, bounds = self.voice, original.segment.text, original.segment.alignment.bounds
        blocks = [*voice.stored.blocked, *self.takes(original)]
        inventory = make_inventory(voice.media, voice.index, blocks)
        if SILENCE not in inventory.phones:
            raise UnusableRecording(f"{voice.stored.path} has too little besides this sentence")
        phrases = [
            phrase
            for sentence in read(text, self._lexicon)
            for phrase in pronounce(
                text, sentence, voice.index.speaker_lexicon, inventory.phones, approximate=False
            ).phrases
        ]
        before, after = (max(s, _SHORTEST_SILENCE) for s in (bounds[1], bounds[-1] - bounds[-2]))
        selection = select(inventory, phrases, settings.weights)
        return voice.render([Chosen(selection, Margins(before, after))], settings, first_frame)[0]
