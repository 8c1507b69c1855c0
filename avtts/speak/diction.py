"""How one voice reads a text: whole, or as it arrives."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from avtts.selection.pronunciation import pronounce
from avtts.speak.settings import Settings
from avtts.timeline import Timeline
from avtts_frontend import Notice, Phrase, Reader, Sentence, TextError, Word, read
from avtts_frontend.faults import blanked
from avtts_frontend.phones import PHONES, SILENCE, VOWELS
from avtts_frontend.reading import Notify, skim
from avtts_frontend.records import Span

_STEP = 200
"""Characters of an arriving text that are read at a time, so that a long one starts at once."""
_MOST_JOINED = 32
"""Words, beyond which the parts of a sentence are no longer put together again."""
_EVERY_PHONE = tuple(phone + "1" * (phone in VOWELS) for phone in PHONES if phone != SILENCE)
_HARDEST = Sentence((Phrase((Word("", (0, 0), _EVERY_PHONE),)),), (0, 0))


@dataclass(frozen=True)
class Diction:
    speaker_lexicon: Mapping[str, list[str]]
    phones: frozenset[str]
    """Those that the voice has."""
    settings: Settings
    notify: Notify | None = None

    def sentences(self, text: str) -> Iterator[Sentence]:
        """The sentences of a text, as the speaker would pronounce them."""
        found = read(text, self.settings.lexicon, notify=self.notify, skip=self.settings.skip)
        return self.at_least_one(self.fitted(text, found))

    def at_least_one(self, sentences: Iterator[Sentence]) -> Iterator[Sentence]:
        if first := next(sentences, None):
            yield first
            yield from sentences
        elif not self.settings.skip:
            raise TextError("There is nothing to say: the text has no words. Give it some.")

    def breaks(self, text: str) -> Iterator[tuple[float, Span]]:
        """Meet every fault and notice of a text, in short steps that give its breaks' seconds.

        Where the voice and the face have every phone, no word can fail, so none is pronounced.
        """
        if self._can_say_anything():
            for token in skim(text, self.settings.lexicon, self.notify, self.settings.skip):
                yield token.value if token.kind == "pause" else 0, token.span
            next(replace(self, notify=None).sentences(text), None)
        else:
            for each in self.sentences(text):
                yield each.pause_before + sum(p.pause or 0 for p in each.phrases), each.span

    def _can_say_anything(self) -> bool:
        try:
            self._pronounced("", _HARDEST)
        except TextError:
            return False
        return True

    def fitted(self, text: str, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """The front end's sentences in the voice's phones, less any words that are skipped."""
        for sentence in sentences:
            while sentence.phrases:
                try:
                    yield self._pronounced(text, sentence)
                    break
                except TextError as error:
                    if not (self.settings.skip and error.span):
                        raise
                    sentence, written = _without(sentence, error.span), text[slice(*error.span)]
                    if self.notify:
                        message = f'Skipped "{written[:40]}": the voice lacks a sound of it.'
                        self.notify(Notice("skipped", message, error.span, written))

    def _pronounced(self, text: str, sentence: Sentence) -> Sentence:
        face, approximate = self.settings.face, self.settings.approximate
        said = pronounce(text, sentence, self.speaker_lexicon, self.phones, approximate)
        if face:
            face.check(text, said.phrases, approximate)
        return said


def _without(sentence: Sentence, span: Span) -> Sentence:
    kept = [word.span != span for word in sentence.words]
    phrases = (
        replace(phrase, words=tuple(word for word in phrase.words if word.span != span))
        for phrase in sentence.phrases
    )
    return replace(
        sentence,
        phrases=tuple(phrase for phrase in phrases if phrase.words),
        marks=tuple(replace(mark, word=sum(kept[: mark.word])) for mark in sentence.marks),
    )


class ArrivingText:
    """One text, which grows until it has `ended`. It is read only as far as it is spoken."""

    def __init__(self, diction: Diction) -> None:
        self.text, self.ended = "", False
        self._diction, self._read_to, self._flushed = diction, 0, False
        self._certain: deque[Sentence] = deque()

    @cached_property
    def _reader(self) -> Reader:
        settings = self._diction.settings
        return Reader(settings.lexicon, notify=self._notice, skip=settings.skip)

    def _notice(self, notice: Notice) -> None:
        if notice.kind == "fault":  # Captions read the text again, and must not meet it.
            self.text = blanked(self.text, notice.span)
        if self._diction.notify:
            self._diction.notify(notice)

    def sentences(self) -> Iterator[Sentence]:
        """What is certain so far. Parts of a sentence that wait together are said as one."""
        while sentence := self._next():
            while _goes_on(sentence) and (more := self._next()):
                if more.pause_before:
                    self._certain.appendleft(more)
                    break
                sentence = _joined(sentence, more)
            yield from self._diction.fitted(self.text, [sentence])

    def sentences_of(self, pieces: Iterable[str]) -> Iterator[Sentence]:
        """All of a text, taking each piece only when those before it have nothing more to give."""
        for piece in pieces:
            self.text += piece
            yield from self.sentences()
        self.ended = True
        yield from self.sentences()

    def captioned(self, timeline: Timeline) -> Timeline:
        """A timeline of this text, with its cues if they are to be drawn."""
        if not self._diction.settings.scene.captions:
            return timeline
        from avtts.export.captions import with_own_cues

        return with_own_cues(self.text[: self._reader.checked], timeline)

    def abandon(self) -> None:
        """Say no more of what has come."""
        self._certain.clear()
        self.text, self._read_to = "", 0
        vars(self).pop("_reader", None)

    def _next(self) -> Sentence | None:
        while not self._certain and self._read_to < len(self.text):
            piece = self.text[self._read_to : self._read_to + _STEP]
            self._read_to += len(piece)
            self._certain += self._reader.feed(piece)
        if not self._certain and self.ended and not self._flushed:
            self._flushed = True
            self._certain += self._reader.flush()
        return self._certain.popleft() if self._certain else None


def _goes_on(sentence: Sentence) -> bool:
    is_open = sentence.phrases[-1].kind == "continuation" and not sentence.ends_paragraph
    return is_open and len(sentence.words) < _MOST_JOINED


def _joined(first: Sentence, second: Sentence) -> Sentence:
    later = (replace(mark, word=mark.word + len(first.words)) for mark in second.marks)
    return replace(
        second,
        phrases=first.phrases + second.phrases,
        span=(first.span[0], second.span[1]),
        marks=(*first.marks, *later),
        pause_before=first.pause_before,
    )
