"""Which elements CSS hides or strikes out.

Selectors are made of names, classes and ids, with ancestors. Rules that hold only at times, as with
`:hover` or inside `@media`, are passed over.
"""

import re
from collections import defaultdict, deque
from collections.abc import Mapping
from typing import NamedTuple

_MAX_ANCESTORS = 60
_MAX_RULES = 100
"""That end in one name, class or id. These two limits keep the time linear."""

_COMMENT = re.compile(r"(?s)/\*.*?(?:\*/|\Z)|<!--|-->")
_BLOCK_EDGE = re.compile(r"([^{}]*+)([{}]|\Z)")
_COMPOUND = re.compile(r"(?:[.#]?[\w-]++)++")
_FOR_SCREENS = re.compile(r"@layer\b.*|@media (?:only )?(?:screen|all)")
_HIDING = {
    "display": "none",
    "visibility": "hidden|collapse",
    "mso-hide": "all",
    "opacity": r"0(?:\.0*)?%?",
    "font-size": r"0(?:\.0*)?[a-z%]*",
    "text-decoration": ".*line-through.*",
    **dict.fromkeys(("left", "top", "text-indent"), r"-\d{4,}[a-z]*|-999r?em"),
}

Compound = frozenset[str]
"""An element's name, ".classes" and "#id", or those that a selector asks of one."""


class _Rule(NamedTuple):
    precedence: tuple[int, int, int, int]
    selector: list[Compound]
    hides: dict[str, bool]


class StyleSheet:
    """A text's rules, and the elements that are open where it is being read."""

    def __init__(self) -> None:
        self.source: dict[str, None] = {}
        """The rules that were kept, as CSS."""
        self._rules: dict[str, deque[_Rule]] = defaultdict(lambda: deque(maxlen=_MAX_RULES))
        self._open: deque[Compound] = deque(maxlen=_MAX_ANCESTORS)

    def add(self, css: str) -> None:
        preludes: list[str] = []
        conditions = 0
        for content, edge in _BLOCK_EDGE.findall(_COMMENT.sub(" ", css)):
            if edge == "{":
                preludes.append(" ".join(content.rpartition(";")[2].split()))
                conditions += not _FOR_SCREENS.fullmatch(preludes[-1])
            elif preludes:
                conditions -= not _FOR_SCREENS.fullmatch(selectors := preludes.pop())
                if not conditions and (hides := _hiding(content)):
                    self.source[f"{selectors}{{{' '.join(content.split())}}}"] = None
                    for selector in selectors.split(","):
                        self._add_rule(selector.replace(">", " ").split(), hides)

    def enter(self, name: str, attributes: Mapping[str, str]) -> None:
        self._open.append(_compound(name, attributes))

    def leave(self, name: str) -> None:
        if any(name in element for element in self._open):
            while name not in self._open.pop():
                pass

    def hides(self, name: str, attributes: Mapping[str, str]) -> bool:
        """Whether the rules, or its own `style`, hide an element that starts here."""
        if name in ("html", "body"):  # Pages hide themselves only until they have loaded.
            return False
        element = _compound(name, attributes)
        hides: dict[str, bool] = {}
        rules = (rule for key in element for rule in self._rules.get(key, ()))
        for rule in sorted(rules, key=lambda rule: rule.precedence):
            if self._matches(rule.selector, element):
                # What a rule makes transparent usually waits for a script to fade it in.
                hides |= rule.hides | {"opacity": False}
        hides |= _hiding(attributes.get("style", ""))
        if name not in ("span", "p", "font"):  # Layouts do this, and their cells undo it.
            hides.pop("font-size", None)
        return any(hides.values())

    def _add_rule(self, compounds: list[str], hides: dict[str, bool]) -> None:
        if compounds and all(map(_COMPOUND.fullmatch, compounds)):
            parts = [re.findall(r"[.#]?[\w-]+", compound) for compound in compounds]
            selector = [frozenset(p.lower() if p[0].isalpha() else p for p in c) for c in parts]
            written = "".join(compounds)
            precedence = written.count("#"), written.count("."), len(selector), len(self.source)
            self._rules[min(selector[-1])].append(_Rule(precedence, selector, hides))

    def _matches(self, selector: list[Compound], element: Compound) -> bool:
        ancestors = iter(self._open)
        return selector[-1] <= element and all(
            any(wanted <= ancestor for ancestor in ancestors) for wanted in selector[:-1]
        )


def _compound(name: str, attributes: Mapping[str, str]) -> Compound:
    classes = (f".{each}" for each in attributes.get("class", "").split())
    return frozenset([name, "#" + attributes.get("id", ""), *classes])


def _hiding(declarations: str) -> dict[str, bool]:
    """For each declared property that can hide an element, whether it does."""
    hides = {}
    for declaration in declarations.lower().split(";"):
        name, _, value = declaration.partition(":")
        if (name := name.strip().removesuffix("-line")) in _HIDING:
            hides[name] = bool(re.fullmatch(_HIDING[name], value.partition("!")[0].strip()[:200]))
    if re.search("transform|transition|animation", declarations):
        hides.pop("opacity", None)  # It is about to fade in.
    return hides
