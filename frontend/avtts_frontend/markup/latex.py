"""LaTeX's commands outside formulas, as lessons and papers have them."""

import re

from avtts_frontend.excerpts import MAX_EXCERPT, Event, Piece
from avtts_frontend.markup.elements import Found
from avtts_frontend.markup.spans import code_events, formula_events
from avtts_frontend.maths import signs
from avtts_frontend.maths.latex import GROUP
from avtts_frontend.maths.macros import Macros
from avtts_frontend.tokens import Token
from avtts_frontend.vocabulary import table, word_set

_COMMAND = re.compile(r"\\([A-Za-z]+)\*?(\[[^][\n]{0,100}\])?")
_ARGUMENT = re.compile(r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}")
_BARE_FORMULA = re.compile(rf"\\[A-Za-z]+(?:\[\w\])?(?:{GROUP}|[_^](?:{GROUP}|\w)){{0,4}}")
_DISPLAYS = re.compile(r"equation|align|gather|multline|eqnarray|displaymath|math|cases|\w?matrix")
_END_OF_IF = re.compile(r"\\(?:fi|else)\b")
_UNSEEN = word_set("comment tikzpicture")
_TITLED = word_set("theorem lemma proof definition example exercise corollary remark solution")
_HEADINGS = word_set("title chapter section subsection subsubsection paragraph frametitle caption")
_STYLES = {"emph": 1.0, "textit": 1.0, "textbf": 1.5, "underline": 1.0, "alert": 1.5}
_PLAIN = word_set("text textrm textsf textsc mbox author url")
_UNSAID = word_set("""label cite citep citet ref eqref footnote index vspace hspace includegraphics
    usepackage documentclass maketitle tableofcontents newpage noindent centering bigskip medskip
    smallskip hfill hline date sout st todo pause href color textcolor setlength setcounter""")
_WORDS = table("ldots ..., dots ..., LaTeX LaTeX, newline ;, par .")
_OF_FORMULAS = {*signs.COMMANDS, *signs.FRACTIONS, *signs.FUNCTIONS, "binom", "vec", "boxed", "ce"}


def command_at(
    text: str, at: int, in_document: bool, macros: Macros
) -> tuple[Found | None, Found | None]:
    """What stands for a command, and for its closing brace. One cut short ends past `text`.

    In a whole LaTeX document, an unknown command is taken to set only the look of its argument.
    """
    command = _COMMAND.match(text, at)
    if not command:
        return None, None
    name, end = command[1], command.end()
    argument = _ARGUMENT.match(text, end, end + MAX_EXCERPT)
    cut_short: Found = len(text) + 1, []
    if not argument and text.startswith("{", end):
        return cut_short if len(text) < end + MAX_EXCERPT else None, None
    if name == "iffalse":
        closing_mark = _END_OF_IF.search(text, end)
        return (closing_mark.end() if closing_mark else len(text), []), None
    if name == "item":
        return (
            end,
            [Token("stop", "", (at, at)), Piece((command[2] or " ").strip("[]"), (at, end))],
        ), None
    if name in _WORDS:
        return (end, [Piece(_WORDS[name], (at, end))]), None
    if name in _UNSAID:
        return (argument.end() if argument else end, []), None
    if name in _OF_FORMULAS and len(name) > 1 and not text[at - 1 : at].isalpha():
        formula = _BARE_FORMULA.match(text, at, at + MAX_EXCERPT)
        assert formula is not None
        if text.startswith("{", formula.end()) and len(text) < end + MAX_EXCERPT:
            return cut_short, None
        return (formula.end(), formula_events(formula[0], formula.span())), None
    if not argument:
        return (end, []) if in_document else None, None
    start, stop = argument.start() + 1, argument.end() - 1
    if name in ("begin", "end"):
        return _environment(
            text, at, stop + 1, text[start:stop], name == "begin", macros
        ) or cut_short, None
    if name == "texttt":
        return (stop + 1, code_events(text[start:stop].replace("\\", ""), (start, stop))), None
    opening: list[Event] = []
    closing: list[Event] = []
    if name in _HEADINGS:
        opening = [Token("paragraph", "", (at, at)), Token("heading", "", (start, start))]
        closing = [Token("paragraph", "", (stop, stop))]
    elif name in _STYLES:
        opening = [Token("style", "emphasis", (at, at), value=_STYLES[name])]
        closing = [Token("style", "emphasis", (stop, stop))]
    elif name not in _PLAIN and not in_document:
        return None, None
    return (start, opening), (stop + 1, closing)


def _environment(
    text: str, at: int, end: int, name: str, begins: bool, macros: Macros
) -> Found | None:
    """None for one whose end is needed and missing."""
    if name == "document" and not begins:
        return len(text), []
    if begins and (_DISPLAYS.match(name) or name in _UNSEEN):
        closing = f"\\end{{{name}}}"
        stop = text.find(closing, end, end + 5 * MAX_EXCERPT) + len(closing)
        if stop < end:
            return None
        if name in _UNSEEN:
            return stop, []
        return stop, formula_events(macros.expanded(text[at:stop]), (at, stop), True)
    if begins and name in ("verbatim", "lstlisting"):
        stop = text.find(f"\\end{{{name}}}", end, end + 5 * MAX_EXCERPT)
        return (stop, code_events(text[end:stop], (end, stop))) if stop > end else None
    options = re.compile(r"\[[htbpH!]+\]|\{[lcr| @{}]+\}|").match(text, end)
    title = [Piece(f"{name.title()}: ", (at, end))] if begins and name in _TITLED else []
    return options.end() if options else end, [Token("paragraph", "", (at, at)), *title]
