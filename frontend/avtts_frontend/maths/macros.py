"""The commands that a LaTeX text defines for itself."""

import re

from avtts_frontend.errors import TextError

MAX_GROWTH = 20_000
"""Characters that macros may add to one formula."""
MAX_USES = 500
"""Of macros in one formula, with those inside other macros."""

_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*+\}"
DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|def|(?P<operator>DeclareMathOperator))\*? ?"
    r"\{?\\(?P<name>[A-Za-z]++)\}? ?(?:\[(?P<count>\d)\]|(?P<numbered>(?:#\d)++))?+ ?"
    rf"(?P<body>{_BRACES})"
)
_COMMAND = re.compile(r"\\([A-Za-z]+|.)")
_ARGUMENT = re.compile(rf"\s*+({_BRACES}|\\[A-Za-z]+|.?)")


class Macros:
    def __init__(self, text: str) -> None:
        self._found = {match["name"]: match for match in DEFINITION.finditer(text)}

    @property
    def source(self) -> str:
        """The definitions, as the text has them."""
        return "".join(match[0] for match in self._found.values())

    def expanded(self, formula: str) -> str:
        """A formula without definitions, and with each macro replaced by what it stands for."""
        formula = DEFINITION.sub("", formula)
        at, uses, limit = 0, 0, len(formula) + MAX_GROWTH
        while self._found and (command := _COMMAND.search(formula, at)):
            at = command.end()
            if definition := self._found.get(command[1]):
                body, end = _applied(definition, formula, at)
                at, uses = command.start(), uses + 1
                formula = f"{formula[:at]} {body} {formula[end:]}"
                if uses > MAX_USES or len(formula) > limit:
                    raise TextError(f"the macro {command[0]} expands too far. Write it out.")
        return formula


def _applied(definition: re.Match[str], formula: str, at: int) -> tuple[str, int]:
    """A macro's body with the arguments that stand at `at`, and where they end."""
    body = definition["body"][1:-1][:MAX_GROWTH]
    if definition["operator"]:
        return rf"\operatorname{{{body}}}", at
    count = int(definition["count"] or len(definition["numbered"] or "") // 2)
    for number in range(1, count + 1):
        argument = _ARGUMENT.match(formula, at)
        assert argument is not None
        given = argument[1][1:-1] if argument[1].startswith("{") else argument[1]
        room = MAX_GROWTH // (len(given) + 1) + 1
        body, at = body.replace(f"#{number}", given, room), argument.end()
    return body, at
