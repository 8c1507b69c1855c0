"""The markup inside lines: tags, entities, links, code, formulas and pauses.

Each kind has a method, which is given the place of its first character. It returns where the
markup ends and what stands for it, or None if the characters are only text. Markup may run over
line breaks, which is why it is found before lines are.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from html import unescape

from avtts_frontend.errors import TextError
from avtts_frontend.excerpts import MAX_EXCERPT, Event, Piece, cell_edge
from avtts_frontend.markup.elements import Elements, Found
from avtts_frontend.markup.pandoc import SPAN_ATTRIBUTES, attributes_of
from avtts_frontend.markup.spans import code_events, formula_events
from avtts_frontend.markup.tags import STRENGTHS, pause, seconds
from avtts_frontend.maths.macros import DEFINITION, Macros
from avtts_frontend.source import BREAKS, place
from avtts_frontend.tokens import Token

_SPECIAL = {
    True: re.compile(f"[][<&$\\\\`~|{{}}\x1b{BREAKS}]|!\\[|%%|.\u0336"),
    False: re.compile(f"[\\[<&$\\\\\x1b{BREAKS}]|.\u0336"),
}
_IN_PARAGRAPH = r"(?!\r?\n[ \t>]*+\r?\n|\r\r)"
_ENTITY = re.compile(r"&(?:amp;)?(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,30});")
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_PAUSE = re.compile(
    r"(?i)\[ ?(?:(short|brief|long) )?(?:pause|break(?=[ :=]+\d)|silence(?=[ :=]+\d))"
    r"(?:[ :=-]+(?:for )?([\d.][^][\n]{0,20}?))? ?\](?!\()"
)
_NOTE = re.compile(
    r"\[\^[\w-]{1,30}\]|(?<=[.,;\"”])(?:\[[1-9]\d{0,2}\])+(?![(\[])|\[![A-Z]+\]"
    r"|\[(?:(?:citation|clarification) needed|(?<=\S\[)edit|note \d+)\](?!\()"
    r"|(?<![^\r\n])\[\d\d?:\d\d(?::\d\d)?(?:\.\d+)?\](?!\()"
)
_WIKI_LINK = re.compile(r"\[\[(?:[^][|\n]{1,200}\|)?([A-Za-z][^][|\n,]{1,200})\]\]")
_LABEL = r"(?:[^][]|\[[^][]{0,300}+\]){0,1000}+"
_TARGET = r"\( ?(?:<[^<>\n]*+>|(?:[^\s()]|\([^\s()]*+\))*+)(?:\s+(?:\"[^\"]*+\"|'[^']*+'))? ?\)"
_LINK = re.compile(rf"!?\[{_LABEL}(\](?:{_TARGET}|\[[\w -]{{0,40}}\]))")
_SPAN = re.compile(rf"\[{_LABEL}(\]{SPAN_ATTRIBUTES})(\}}|\Z)")
_PART_OF_LINK = re.compile(
    rf"!?\[(?:{_IN_PARAGRAPH}[^][]|\[[^][]{{0,300}}+\]?){{0,1000}}+(?:\](?:\(\S*+"
    rf"(?:\s[^)]{{0,200}})?|\[[\w -]*)?)?\Z"
)
_BADGE = re.compile(r"shields\.io|badge")
_TICKS = re.compile("`+")
_APOSTROPHE = re.compile(r"(?<=[A-Za-z])`(?=(?:t|s|m|d|ll|re|ve|clock|all|am)\b(?!`))|(?<=\bO)`")
# "$5 and" is money, since prose follows the amount before any sign of a formula does.
_MONEY = re.compile(
    r"\$(?!\d++[a-z]{1,3}\Z)(?:[\d\s.(][^$\\=^_<>]*?(?<![A-Za-z])"
    r"(?!(?:sin|cos|tan|log|mod|[a-d]{3}|xyz?)\b)(?:[A-Za-z]{3}|(?:to|or|in|is|on|of|at|if|so)\b)"
    r"|[\d.,]+[kKmMbB]?(?:[.?!;]\s|</)|[A-Z_]{3,}+[\s/.,:]++[A-Za-z$]|\{[A-Za-z_]{2})"
)
_DOLLARS = re.compile(rf"\$((?:{_IN_PARAGRAPH}(?:[^$\\`]|\\.)){{1,500}}+)(\$|\\?\Z)", re.DOTALL)
_DISPLAYS = {"$$": "$$", r"\[": r"\]", r"\(": r"\)"}
_COMMENT = re.compile(
    r"(?P<long>\{/\*|\{%-? ?comment|\{>>|(?<![^\r\n])%%(?=[ \t]*+[\r\n]))"
    r"|\{#(?:\s|(?=[\w-]++\}))|(?<!\S)%%(?!%)|\{--"
)
_COMMENT_ENDS = {
    "{/": r"\*/\}",
    "{#": r"#\}",
    "%%": "%%",
    "{%": r"endcomment ?-?%\}",
    "{>": r"<<\}",
    "{-": r"--\}",
}
_STRUCK_LETTERS = re.compile("(?:.\u0336++)++")
_HTML_COMMENT = re.compile(r"(?s)<!--.*?-->")
_NOT_IN_FORMULAS = re.compile(r"<!--|</[A-Za-z]++>|<[a-z]++ [^<>]*?(?:=[\"']|hidden)|~~[A-Za-z]{3}")
_ESCAPED = re.compile(r"\\[][*_`#|~<>(){}.!+$&%-]")


class Inline:
    """Reads a text's lines in order. `markdown` is False for a web page or for captions."""

    def __init__(
        self, text: str, whole: bool, markdown: bool = True, is_latex: bool = False
    ) -> None:
        self._is_latex = is_latex
        self.text, self.whole, self.markdown = text, whole, markdown
        self.elements = Elements(text, whole, in_page=not markdown)
        self._closers: dict[int, Found] = {}
        """What ends the links and the commands that are open, by where it starts."""
        self._searched: dict[str, int] = {}
        """For each closing mark, how far it has been looked for in vain."""

    @cached_property
    def macros(self) -> Macros:
        return Macros(self.text)

    def reopening(self) -> str:
        """The definitions, rules of style and open tags that bear on text after this one."""
        css = "".join(self.elements.outline.sheet.source)
        tags = self.elements.tags.reopening(self.text)
        return self.macros.source + (css and f"<style>{css}</style>") + tags

    def line(self, at: int, in_row: bool = False) -> tuple[int, list[Event]]:
        """What stands from `at` to a line break outside all markup, or to the limit of length."""
        text, special, tags = self.text, _SPECIAL[self.markdown], self.elements.tags
        events: list[Event] = []
        stop, done = min(at + MAX_EXCERPT, len(text)), at
        try:
            while (match := special.search(text, at, stop)) and match[0] not in BREAKS:
                at = match.start()
                if at > done:
                    events += tags.text(Piece(text[done:at], (done, at)))
                done, found = at, self._closers.pop(at, None) or self._markup(at, in_row)
                if found:
                    at = done = found[0]
                    events += self._through_tags(found[1])
                else:
                    at += 1
            end = match.start() if match else max(at, stop)
            if end > done:
                events += tags.text(Piece(text[done:end], (done, end)))
        except TextError as error:
            span = error.span or (at, at + 1)
            raise TextError(f"At {place(text, span[0])}: {error}", span) from None
        return end, events

    def _through_tags(self, events: Iterable[Event]) -> Iterable[Event]:
        for event in events:
            yield from self.elements.tags.text(event) if isinstance(event, Piece) else [event]

    def _markup(self, at: int, in_row: bool) -> Found | None:
        if struck := _STRUCK_LETTERS.match(self.text, at):
            return struck.end(), []
        match self.text[at]:
            case "<":
                return self.elements.at(at)
            case "&":
                return (at + 1, cell_edge(at)) if self._is_latex else self._entity(at)
            case "[" | "!":
                return self._bracket(at)
            case "`":
                return self._code(at)
            case "$":
                return (
                    self._between(at, "$$") if self.text.startswith("$$", at) else self._dollar(at)
                )
            case "\\":
                return self._backslash(at)
            case "~" if self.text.startswith("~~", at):
                return self._struck(at)
            case "{" | "}" if self._is_latex:
                return at + 1, []
            case "%" | "{":
                return self._comment(at)
            case "|" if in_row:
                return at + 1, cell_edge(at)
        colour = _COLOUR.match(self.text, at)
        return (colour.end(), []) if colour else None

    def _undecided(self, at: int, may_close: object = True) -> Found | None:
        """Where more text may come, markup that has not closed holds up all that follows."""
        return (
            None if self.whole or not may_close else (len(self.text), [Token("open", "", (at, at))])
        )

    def _closer(
        self, at: int, pattern: str, limit: int, within: str = _IN_PARAGRAPH
    ) -> tuple[re.Match[str] | None, bool]:
        """The next match in the paragraph, and whether the text ends before that does."""
        if at < self._searched.get(pattern + within, 0):
            return None, False
        end = re.compile(rf"({pattern})|(?!{within})|\Z").search(self.text, at, at + limit)
        assert end is not None
        if not end[1] and end.start() < at + limit:
            self._searched[pattern + within] = end.start()
        return end if end[1] else None, end.start() == len(self.text)

    def _entity(self, at: int) -> Found | None:
        entity = _ENTITY.match(self.text, at)
        if not entity or (
            (meant := unescape(unescape(entity[0]))).endswith(";") and len(meant) > 1
        ):
            return None
        return entity.end(), [Piece(meant, entity.span())]

    def _bracket(self, at: int) -> Found | None:
        text = self.text
        if asked := _PAUSE.match(text, at):
            usual = STRENGTHS[
                {"": "strong", "long": "x-strong"}.get((asked[1] or "").lower(), "medium")
            ]
            return asked.end(), pause(seconds(asked[2], "a pause") if asked[2] else usual, at)
        if note := _NOTE.match(text, at):
            return note.end(), []
        if self.markdown and (page := _WIKI_LINK.match(text, at)):
            return page.end(), [Piece(page[1], page.span(1))]
        if self.markdown and (span := _SPAN.match(text, at)):
            return self._span(span) if span[2] else self._undecided(at)
        is_index = text[at] == "[" and text[at - 1 : at].isalnum()
        link = _LINK.match(text, at) if self.markdown else None
        if not link or (is_index and "/" not in link[1]):
            return self._undecided(at, not self.whole and _PART_OF_LINK.match(text, at))
        if text[at] == "!" and _BADGE.search(link[1]):
            return link.end(), []
        self._closers[link.start(1)] = link.end(), []
        return text.index("[", at) + 1, []

    def _span(self, span: re.Match[str]) -> Found:
        if self.elements.outline.is_hidden("span", attributes_of(span[1])):
            return span.end(), []
        self._closers[span.start(1)] = span.end(), []
        return span.start() + 1, []

    def _code(self, at: int) -> Found | None:
        if _APOSTROPHE.match(self.text, at):
            return at + 1, [Piece("'", (at, at + 1))]
        ticks = _TICKS.match(self.text, at)
        assert ticks is not None
        closer, may_close = self._closer(ticks.end(), f"(?<!`)`{{{len(ticks[0])}}}(?!`)", 500)
        if not closer:
            return self._undecided(at, may_close) or (ticks.end(), [Piece(ticks[0], ticks.span())])
        span = ticks.end(), closer.start()
        return closer.end(), code_events(self.text[slice(*span)], span)

    def _struck(self, at: int) -> Found | None:
        if self.text[at + 2 : at + 3] in (" ", "~"):
            return None
        closer, may_close = self._closer(at + 2, r"(?<![\s~])~~|(?<= )~~(?![\w~])", len(self.text))
        return (closer.end(), []) if closer else self._undecided(at, may_close)

    def _comment(self, at: int) -> Found | None:
        """A comment of MDX, Obsidian, Jinja, Liquid or CriticMarkup, or a heading's anchor."""
        opener = _COMMENT.match(self.text, at)
        if not opener:
            return None
        ending = r"\}" if opener[0] == "{#" else _COMMENT_ENDS[opener[0][:2]]
        within = "" if opener["long"] else _IN_PARAGRAPH
        closer, may_close = self._closer(opener.end(), ending, len(self.text), within)
        return (closer.end(), []) if closer else self._undecided(at, may_close)

    def _dollar(self, at: int) -> Found | None:
        """As in Pandoc, no digit follows the closing sign, and no space stands inside just one."""
        text = self.text
        match = _DOLLARS.match(text, at)
        if not match or text[at - 1 : at].isalnum() or _MONEY.match(text, at, match.end(1)):
            return None
        if match[2] != "$":
            return self._undecided(at)
        formula, after = match[1], text[match.end() : match.end() + 1]
        if _NOT_IN_FORMULAS.search(formula):
            return None
        if after.isdigit() or formula[0].isspace() != formula[-1].isspace() or formula.isspace():
            return None
        if formula[0].isspace() and not re.search(r"[\\=^_+<>]|^ [A-Za-z] $", formula):
            return None
        if formula[-1] in "-–/(," or (after.isalpha() and formula.isupper() and len(formula) > 2):
            return None
        if formula == "n" and (ending := re.match(r"-?th\b", text[match.end() : match.end() + 4])):
            return match.end() + ending.end(), [Piece("nth", (at, match.end() + ending.end()))]
        return match.end(), self._formula(formula, at, match.end(), displayed=False)

    def _formula(self, formula: str, start: int, end: int, displayed: bool) -> list[Event]:
        formula = _ENTITY.sub(lambda entity: unescape(entity[0]), formula)
        formula = self.macros.expanded(formula) if "\\" in formula else formula
        return formula_events(
            formula, (start, end), displayed, self.text[max(0, start - 30) : start]
        )

    def _between(self, at: int, opener: str) -> Found | None:
        """A formula between marks that can mean little else."""
        start, closing = at + len(opener), _DISPLAYS[opener]
        if opener == "$$" and re.match(
            r"\$|[.,)]| (?:[a-z]{4,}|and|for|or|to) ", self.text[start : start + 16]
        ):
            return start, [Piece(opener, (at, start))]
        end = self.text.find(closing, start, start + 5 * MAX_EXCERPT)
        if end < 0:
            return self._undecided(at, len(self.text) < start + 5 * MAX_EXCERPT)
        formula = self.text[start:end]
        if "-->" in formula:
            formula = _HTML_COMMENT.sub(" ", formula)
        if _NOT_IN_FORMULAS.search(formula):
            return None
        if opener != "$$" and re.fullmatch(r"[A-Za-z ,.']*[a-z]{3}[A-Za-z ,.']*", formula):
            return None  # They are escaped brackets.
        return end + 2, self._formula(formula, at, end + 2, displayed=opener != r"\(")

    def _backslash(self, at: int) -> Found | None:
        text = self.text
        if text[at : at + 2] in _DISPLAYS and (formula := self._between(at, text[at : at + 2])):
            return formula
        if self.markdown and _ESCAPED.match(text, at):
            return at + 2, [Piece(text[at + 1], (at, at + 2))]
        if not text[at + 1 : at + 2].isalpha() or re.match(r"[:\\]", text[at - 1 : at]):
            return None
        if definition := DEFINITION.match(text, at, at + MAX_EXCERPT):
            return definition.end(), []
        from avtts_frontend.markup.latex import command_at

        found, closer = command_at(text, at, self._is_latex, self.macros)
        if found and found[0] > len(text):
            return self._undecided(at)
        if closer:
            self._closers[closer[0] - 1] = closer
        return found
