"""Reading a text that arrives in pieces.

The recent text is read again as it grows, by the same stages as a whole text, and phrases are given
up to the last place that nothing still to come can change.
"""

import re
from dataclasses import replace

from avtts_frontend.dictionary import is_known
from avtts_frontend.errors import TextError
from avtts_frontend.excerpts import MAX_EXCERPT
from avtts_frontend.faults import MOST_FAULTS, blanked, fault_notice
from avtts_frontend.lexicon import Lexicon
from avtts_frontend.markup import format_of, reopening
from avtts_frontend.normalise.short_forms import BOOKS, MONTHS, NOT_PLAIN
from avtts_frontend.phrasing import MAX_PHRASE, Clause, drafts
from avtts_frontend.reading import Notify, read_tokens, sayable, sentence_of
from avtts_frontend.records import Notice, Sentence, Span
from avtts_frontend.source import BREAKS
from avtts_frontend.tokens import SPOKEN, Token

_SIGHT = 80
"""Characters. No rule looks further ahead."""
_CONTEXT = 250
"""Characters that are kept of a long paragraph, for the rules that look back."""
_BOUNDARIES = ("break", "stop", "paragraph", "pause", "cell")
_MAY_END_PHRASE = re.compile(r"[^\w ]|(?:\S++ ++){30}")
_SETTLING = re.compile(r"[*_]*+(?:[,;:]|[.?!]++(?![\"'”’)]))[*_\"”]*+(?:\s|</|<break)")
_OPEN_BRACKET = re.compile(
    r"[(\[{（【](?:(?!\n\s*\n)[^()\[\]{}（）【】]|[(\[{][^()\[\]{}]{0,100}+[)\]}]?){0,300}+\Z"
)


class Reader:
    """Takes a text in pieces, split anywhere, and gives the words and spans that `read` would.

    Spans count from the first piece. A sentence may come in parts, of whole phrases. A pause that
    arrives after its phrase has been given is the `pause_before` of the next. After a `TextError`,
    what was waiting is dropped, and the reader may go on. With `skip`, faulty markup outside SSML
    is passed over too.
    """

    def __init__(
        self, lexicon: Lexicon | None = None, *, notify: Notify | None = None, skip: bool = False
    ) -> None:
        self._lexicon, self._notify, self._skip = lexicon, notify, skip
        entries = lexicon.entries if lexicon else ()
        self._entries_cross_phrases = any(re.search(r"\W ", entry) for entry in entries)
        self._text, self._shift, self._done, self._read_to = "", 0, 0, 0
        self.checked = 0
        """How much of all that was fed has been searched for faults."""
        self.drop()

    def feed(self, piece: str) -> list[Sentence]:
        """Add to the text, and take what has become certain."""
        self._text += piece
        if not re.search(r"[\s>]", piece) or format_of(self._text) in ("html", "captions"):
            return []
        # Markup that stays open is looked at less and less often, unless it may have closed.
        waiting = len(self._text) - self._done
        is_early = waiting > MAX_EXCERPT and len(self._text) < self._read_to + waiting // 16
        if is_early and not re.search(r"</|-->|```", self._text[-100:]):
            return []
        if (
            not _MAY_END_PHRASE.search(self._text, self._done, self._done + MAX_EXCERPT)
            and waiting < MAX_EXCERPT
        ):
            return []
        self._read_to = len(self._text)
        return self._take(_whole_words(self._text), whole=False)

    def flush(self) -> list[Sentence]:
        """Take all that is left. What is fed next starts a new text."""
        sentences = self._take(self._text, whole=True)
        self.drop()
        return sentences

    def drop(self) -> None:
        """Forget what has not been given. What is fed next starts a new text."""
        self._shift += len(self._text)
        """What turns a place in the text that is kept into one in all that was fed."""
        self._text = ""
        self._done = self._read_to = 0
        self._said: list[Clause] = []
        """The phrases already given of a sentence that goes on."""
        self._told: set[str] = set()

    def _take(self, text: str, whole: bool) -> list[Sentence]:
        try:
            text, tokens = self._tokens(text, whole)
            self.checked = self._shift + len(text)
            new = [t for t in tokens if t.span[0] >= self._done and t.kind != "notice"]
            ready = new if whole else self._certain(new, text)
            if not ready and not whole:
                return []
            ready += [token for token in tokens if token.kind == "notice"]
            sentences = self._sentences(_state(tokens, self._done), ready, text, whole)
        except TextError as error:
            span = error.span and self._shifted(error.span)
            self.drop()
            raise TextError(str(error), span) from None
        self._done = max([self._done, *map(_given_to, ready)])
        if not whole and self._done > 2 * _CONTEXT:
            self._forget(_restart(tokens, text, self._done))
        return sentences

    def _tokens(self, text: str, whole: bool) -> tuple[str, list[Token]]:
        """The text, less any faulty markup that is skipped, and its tokens."""
        for _ in range(MOST_FAULTS if self._skip else 0):
            try:
                return text, list(read_tokens(text, self._lexicon, whole))
            except TextError as error:
                self._tell(notice := fault_notice(text, error))
                text, self._text = blanked(text, notice.span), blanked(self._text, notice.span)
        return text, list(read_tokens(text, self._lexicon, whole))

    def _certain(self, tokens: list[Token], text: str) -> list[Token]:
        """The tokens up to the last end of a phrase that is settled."""
        bracket = _OPEN_BRACKET.search(text, max(self._done, len(text) - 600))
        opens = [token.span[0] for token in tokens if token.kind == "open"]
        limit = min([*opens, bracket.start() if bracket else len(text)])
        tokens = [token for token in tokens if token.span[0] < limit]
        words = [place for place, token in enumerate(tokens) if token.kind in SPOKEN]
        later: list[Token] = []
        for place, stop in reversed(list(zip(words, [*words[1:], len(tokens)], strict=False))):
            word, between = tokens[place], tokens[place + 1 : stop]
            ends = [number for number, token in enumerate(between) if token.kind in _BOUNDARIES]
            is_apart = not later or later[-1].span[0] >= word.span[1]
            if ends and is_apart and self._is_settled(word, between, later, text[:limit]):
                return tokens[: place + 2 + ends[-1]]
            later.append(word)
        return _whole_breaths(tokens, limit - _SIGHT) if len(words) >= 2 * MAX_PHRASE else []

    def _is_settled(self, word: Token, between: list[Token], later: list[Token], text: str) -> bool:
        """Whether a phrase's words can no longer change. `later` has the next, backwards."""
        end = word.span[1]
        is_far = len(later) > 3 and later[0].span[0] > end + _SIGHT
        if is_far or any(token.ends_block for token in between):
            return True
        if self._entries_cross_phrases:
            return False
        if _SETTLING.match(text, end) and (
            _is_plain(word, text) or (text[end - 1].isdigit() and text[end] in ".?")
        ):
            return True
        return sum(_is_plain(token, text) and len(token.text) > 2 for token in later) >= 2

    def _sentences(
        self, state: list[Token], tokens: list[Token], text: str, whole: bool
    ) -> list[Sentence]:
        spoken = [
            token._replace(span=self._shifted(token.span))
            for token in sayable(tokens, text, self._tell, self._skip)
        ]
        first = next((n for n, token in enumerate(spoken) if token.kind in SPOKEN), len(spoken))
        if any(token.kind in ("stop", "paragraph") for token in spoken[:first]):
            self._said = []
        sentences = []
        for draft in drafts([*state, *spoken], ends_text=whole):
            draft.clauses[:0] = self._said
            sentences.append(sentence_of(draft, self._lexicon, len(self._said)))
            self._said = [] if draft.complete else draft.clauses[-3:]
        return sentences

    def _tell(self, notice: Notice) -> None:
        subject = notice.message if notice.kind == "markup" else notice.kind
        if self._notify and (notice.kind in ("skipped", "fault") or subject not in self._told):
            self._told.add(subject)
            self._notify(replace(notice, span=self._shifted(notice.span)))

    def _shifted(self, span: Span) -> Span:
        return span[0] + self._shift, span[1] + self._shift

    def _forget(self, start: int) -> None:
        """Put in place of the text before `start` only the markup that is open there."""
        prefix = reopening(self._text[:start])
        if (gain := start - len(prefix)) > 0:
            self._text = prefix + self._text[start:]
            self._shift, self._done = self._shift + gain, self._done - gain
            self._read_to -= gain


def _whole_words(text: str) -> str:
    """A text without a last word, or the marks that open a last line, which may be cut short."""
    end = max(map(text.rfind, f" \t>{BREAKS}")) + 1
    line = max(text.rfind(character, 0, end) for character in BREAKS) + 1
    is_begun = any(map(str.isalnum, text[line:end])) or end - line > MAX_EXCERPT
    return text[: end if is_begun else line].rstrip("\r")


def _whole_breaths(tokens: list[Token], limit: int) -> list[Token]:
    """Of a long stretch without punctuation, the tokens up to the last breath before `limit`."""
    words = (token for token in tokens if token.kind in SPOKEN)
    clauses = [clause for draft in drafts(words, ends_text=False) for clause in draft.clauses]
    stop = max((c.words[0].span[0] for c in clauses if c.words[0].span[0] < limit), default=0)
    return [token for token in tokens if token.span[0] < stop]


def _is_plain(token: Token, text: str) -> bool:
    """Whether a token is an everyday word that is said as it is written."""
    word = token.text.lower()
    return (
        token.text == text[slice(*token.span)].replace("’", "'")
        and token.text[1:].islower()
        and (word not in NOT_PLAIN or (word == "no" and text[token.span[1] :][:1] in ",!?"))
        and word not in MONTHS
        and token.text not in BOOKS
        and (len(word) > 5 or is_known(word))
    )


def _given_to(token: Token) -> int:
    """Punctuation counts for nothing here: met again, it has no phrase to end."""
    if token.kind in ("pause", "mark"):
        return token.span[0] + 1
    return token.span[1] if token.kind in (*SPOKEN, "ending", "unreadable", "gloss") else 0


def _state(tokens: list[Token], at: int) -> list[Token]:
    """The tokens that set the style, and tell a heading, at a place."""
    return [t for t in tokens if t.span[0] < at and t.kind in ("style", "heading", "paragraph")]


def _restart(tokens: list[Token], text: str, done: int) -> int:
    """A place from which the text reads the same: a block's start, or well before `done`."""
    is_ssml = format_of(text) == "ssml"
    start = muted_to = 0
    is_emphasised = False
    for token in tokens:
        at = token.span[0]
        if token.kind == "mute":
            muted_to = token.span[1]
            start = at if muted_to - at == MAX_EXCERPT and at <= done else start  # An endless line.
        elif token.kind == "style" and token.text == "emphasis":
            is_emphasised = bool(token.value) and not is_ssml
        elif token.kind == "notice" or not muted_to <= at <= done:
            continue
        elif token.ends_block and (is_ssml or text[at : at + 1] in BREAKS):
            start = at
        elif token.kind in SPOKEN and at < done - _CONTEXT and text[at - 1] in " \n":
            is_linked = text.rfind("[", max(0, at - 1000), at) > text.rfind("]", 0, at)
            start = start if is_linked or (is_emphasised and at < MAX_EXCERPT) else at
    return start
