"""Which chunks of code R Markdown, Quarto and MyST leave out of the page that they make."""

import re

_OPTION = re.compile(r"\b(echo|include)\s*+[=:]\s*+[\"']?([\w!.(-]++)")
_OPTION_LINE = re.compile(r"\s*+(?:(?:#|//|--|%%) ?\||:[\w-]++:)")
_HIDING = re.compile(r"\A\{(?:comment|css|js|=\w+)\b|\b(?:remove|hide)[-_](?:cell|input)\b")
_SETS_DEFAULTS = "opts_chunk$set("
_SHOWING = ("TRUE", "T", "true", "True", "yes", "fenced")


class Chunks:
    """Follows a text's fenced blocks in order. An option that is an expression hides its chunk."""

    def __init__(self, front_matter: str) -> None:
        self._defaults = _options(front_matter)
        self._options: dict[str, bool] | None = None
        """Of the open block, if that is a chunk."""
        self._depth = 0
        """Of the brackets of a call that sets the defaults."""

    def open(self, info: str) -> None:
        """`info` follows the opening fence. A chunk's is in braces, as `{r, echo=FALSE}`."""
        is_chunk = re.match(r"\{(?!\.)", info)
        self._options, self._depth = self._defaults | _options(info) if is_chunk else None, 0

    def hides(self, line: str) -> bool:
        """Whether the open block's next line is unseen, as its lines of options always are."""
        if self._options is None:
            return False
        if _OPTION_LINE.match(line):
            self._options |= _options(line)
            return True
        code = line.partition("#")[0]
        if self._depth > 0 or _SETS_DEFAULTS in code:
            self._defaults |= _options(code)
            self._depth += code.count("(") - code.count(")")
        return not all(self._options.values())

    def defaults(self) -> str:
        """A chunk that says nothing, and sets the same defaults."""
        chunk = f"```{{r echo=F}}\n{_SETS_DEFAULTS}{_written(self._defaults)})\n```\n"
        return chunk if self._defaults else ""

    def info(self) -> str:
        """What opens a chunk like the open block. It is empty if that is no chunk."""
        return "" if self._options is None else f"{{r {_written(self._options)}}}"


def _options(text: str) -> dict[str, bool]:
    """Whether each option that the text sets lets the code be seen."""
    found = {name: value in _SHOWING for name, value in _OPTION.findall(text)}
    return found | {"include": False} if _HIDING.search(text) else found


def _written(options: dict[str, bool]) -> str:
    return ", ".join(f"{name}={shows}" for name, shows in options.items())
