"""What is said for a formula, in the notation that `normalise.rules` describes.

A formula is read from left to right as a row of terms. A term's words may depend on the term before
it: "(x)" is "of x" after "f", and "times x" after "2".
"""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from avtts_frontend.dictionary import is_known
from avtts_frontend.errors import TextError
from avtts_frontend.maths import signs
from avtts_frontend.maths.latex import lexemes
from avtts_frontend.normalise.measures import per, unit_name
from avtts_frontend.normalise.numerals import cardinal, decimal, fraction, ordinal, plural
from avtts_frontend.normalise.rules import spell
from avtts_frontend.scanning import spoken_text
from avtts_frontend.vocabulary import table, word_set

MAX_DEPTH = 40
"""Of brackets, fractions and the like, one inside another."""

_FUNCTION_LETTERS = word_set("f g h F G H P E O o T L N Q V W Γ Θ Ω φ ϕ ψ σ ζ")
_ARROW = {"limit": "approaches", "reaction": "yields", "logic": "implies"}
_BAR = {"set": "such that", "arguments": "given"}
_POWERS = table("""2 squared, 3 cubed, ∘ degrees, ° degrees, T transpose, ⊤ transpose, ′ prime,
    * star, ∗ star, † dagger, c complement, + plus, - minus, − minus, ⊥ perp""")
_SCALES = {
    written: name
    for name in ("Celsius", "Fahrenheit")
    for written in (name[0], rf"\text{{{name[0]}}}", rf"\mathrm{{{name[0]}}}")
}
_ELEMENT = r"(?:[A-Z][a-z]?|\((?:[A-Z][a-z]?(?:_?\{?\d\}?)?)+\))(?:_\{?\d+\}?|[₀-₉]+)?"
_MOLECULE = re.compile(rf"(?<![\w\\])\d*(?=\S*[_₀-₉])(?:{_ELEMENT}){{2,}}+(?![a-z=])")

_CHARGE = re.compile(r"[A-Z][a-z]?(?:[²³⁴]?[⁺⁻](?![⁰-⁹¹²³ⁿ])|\}?\^\{\d[-+]\})")
_QUALIFYING = re.compile(r"(?i)\b(?:for|all|every|each|any|some|with|given|choose|pick) $")
"""After these, "x > 0" is "x greater than zero", with no verb."""

Kind = Literal["number", "letter", "name", "value", "function", "operator", "mark"]


class Term(NamedTuple):
    words: str
    kind: Kind
    written: str = ""


def spoken_formula(formula: str, before: str = "") -> str:
    """What is said for a formula in LaTeX, Unicode or both, after the prose `before`."""
    is_reaction = _MOLECULE.search(formula[:200]) and not re.search(r"[=a-z]_|=", formula)
    is_reaction = is_reaction or bool(_CHARGE.search(formula))
    setting = "reaction" if is_reaction else "bound" if _QUALIFYING.search(before) else ""
    spoken = _words(_Reading(formula).row((), setting)).strip(" ,")
    if re.search(r"(?i)\blet $", before):
        spoken = re.sub(r"^((?:(?!equals)\S+ ){1,3}?)is ", r"\1be ", spoken)
    named = re.search(
        r"(?i)\b(?:the|an?) (?:\w+ )?(set|vector|interval|integral|sum|limit) $", before
    )
    return re.sub(rf"^(?:the )?{named[1].lower()} ", "", spoken) if named else spoken


def _words(terms: Sequence[Term]) -> str:
    """A function is "of" what follows it."""
    return " ".join(
        term.words + " of" * (term.kind == "function" and number < len(terms))
        for number, term in enumerate(terms, 1)
    )


def _written(terms: Sequence[Term]) -> str:
    return "".join(term.written or "#" for term in terms)


def _is_sum(terms: Sequence[Term]) -> bool:
    """Whether a listener needs to be told where some terms end."""
    return any(term.kind == "operator" and term.written not in "∂∇" for term in terms[1:])


def _is_single(terms: Sequence[Term]) -> bool:
    """Whether a power after some terms can only be that of them all."""
    return len(terms) < 2 and " over " not in _words(terms)


def _closed(terms: Sequence[Term]) -> str:
    return _words(terms) + " ," * _is_sum(terms)


class _Reading:
    def __init__(self, formula: str, depth: int = 0) -> None:
        self._left = lexemes(formula)[::-1]
        self._depth = depth

    def _next(self) -> str:
        return self._left[-1] if self._left else ""

    def _take(self, *wanted: str) -> str:
        return self._left.pop() if self._next() in wanted else ""

    def row(self, ends: Sequence[str], setting: str = "") -> list[Term]:
        """The terms before one of `ends`. The setting tells what an arrow or a bar means."""
        terms: list[Term] = []
        while self._left and self._next() not in ends:
            last = terms[-1] if terms else Term("", "mark")
            term = self._term(last, setting, ends)
            if (
                last.written == ")"
                and last.words.endswith(",")
                and term.kind in ("letter", "number")
            ):
                is_differential = term.written == "d" and self._next().isalpha()
                term = term._replace(words="times " * (not is_differential) + term.words)
            if term.written in ("∀", "∃") and not setting:
                setting = "bound"
            elif setting == "bound" and last.written in signs.RELATIONS and not ends:
                setting = ""
            if term.words or self._next() in ("^", "_"):
                terms.append(self._with_scripts(term, setting))
        return terms

    def _argument(self, setting: str = "", whole: bool = False) -> list[Term]:
        """What is in braces, or else one character. As plain text is typed, it may be `whole`."""
        if self._take("{"):
            return self._inside(("}",), setting)[0]
        if whole and self._take("("):
            return self._inside((")",), setting)[0]
        if not self._left:
            return []
        first = self._next()
        if (
            first.isalnum()
            and len(first) > 1
            and not (whole and (first.isdigit() or len(first) > 2))
        ):
            self._left[-1:] = first[1:], first[0]
        sign = [Term("minus", "operator", "-")] if whole and self._take("-", "−") else []
        is_sign = sign and not self._next()[:1].isalnum() and self._next() != "("
        return sign if is_sign else [*sign, self._term(Term("", "mark", "/"), setting, ())]

    def _inside(self, ends: Sequence[str], setting: str) -> tuple[list[Term], str]:
        terms = self.row([*ends, "}"], setting)
        return terms, self._take(*ends)

    def _term(self, last: Term, setting: str, ends: Sequence[str]) -> Term:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise TextError(f"a formula may be nested at most {MAX_DEPTH} deep. Split it up.")
        lexeme = self._left.pop()
        if lexeme[0] == "\\":
            term = self._command(lexeme, last, setting)
        elif lexeme[-1].isdecimal():
            term = self._number(lexeme, last)
        elif lexeme.isascii() and lexeme.isalpha():
            term = self._letters(lexeme, setting)
        elif lexeme == "{":
            inner = self._inside(("}",), setting)[0]
            term = inner[0] if len(inner) == 1 else Term(_words(inner), "value")
        elif lexeme in signs.CLOSERS and (lexeme != "|" or self._is_paired(last, ends)):
            term = self._brackets(lexeme, last, setting)
        else:
            term = self._greek_unit(lexeme, last) or self._sign(lexeme, last, setting)
        self._depth -= 1
        return term

    def _number(self, written: str, last: Term) -> Term:
        """A number, or a simple fraction such as "3/4" that nothing else binds."""
        slash, below, following = [*self._left[:-4:-1], "", "", ""][:3]
        is_free = last.written not in ("/", "÷") and following not in ("/", "^", "!", "(")
        is_free = is_free and (len(written), written) < (len(below), below)
        if (
            slash == "/"
            and is_free
            and not following.isalpha()
            and (words := _simple_fraction(written, below))
        ):
            del self._left[-2:]
            return Term(words, "value")
        return Term(decimal(written), "number", written)

    def _is_paired(self, last: Term, ends: Sequence[str]) -> bool:
        """Whether a bar opens an absolute value."""
        if last.kind in ("operator", "mark", "function"):
            return "|" in self._left
        ahead = self._left[:-40:-1]
        stop = next((place for place, lexeme in enumerate(ahead) if lexeme in ends), len(ahead))
        return ahead[:stop].count("|") % 2 == 1

    def _letters(self, run: str, setting: str) -> Term:
        if run in signs.FUNCTIONS or run in signs.BOUNDS or run == "mod":
            return self._named(run)
        if len(run) > 3 and (run.islower() or run.istitle()) and is_known(run):
            return Term(run, "name", run)
        if run[:3] in ("sin", "cos", "tan", "log"):
            self._left.append(run[3:])
            return self._named(run[:3])
        if len(run) > 1:
            self._left += run[:0:-1]
        return Term(spell(run[0]), "name" if setting == "reaction" else "letter", run[0])

    def _named(self, name: str) -> Term:
        if name in signs.BOUNDS:
            return self._large(signs.BOUNDS[name])
        if name in signs.FUNCTIONS:
            is_brief = name == "log" and len(self._next()) == 1 and self._next().isalpha()
            return Term(signs.FUNCTIONS[name], "mark" if is_brief else "function", name)
        return Term("mod", "operator", name)

    def _sign(self, sign: str, last: Term, setting: str) -> Term:
        if sign in signs.LARGE:
            term = self._large(signs.LARGE[sign])
            is_factor = last.kind in ("number", "letter", "value")
            return term._replace(words="times " * is_factor + term.words)
        if sign in signs.ROOTS:
            return self._root(signs.ROOTS[sign], last)
        if sign in signs.CONSTANTS:
            return self._constant(sign)
        if sign in ("^", "_"):
            self._left.append(sign)
            return Term("", "name")
        if sign == ",":
            return Term("comma" if setting == "tuple" and self._left else ",", "mark", sign)
        if sign in (".", ";", "&"):
            return Term({".": ".", ";": ";,"}.get(sign, ""), "mark", sign)
        if sign == ":" and last.written == "H":  # It names a hypothesis.
            return Term(",", "value")
        if sign in ("|", "∣", ":"):
            is_ratio = sign == ":" and "→" not in self._left[-12:] and setting != "set"
            usual = "from" if sign == ":" else "divides"
            if sign == "|" and self._next() == "_":
                return self._large("", "evaluated")
            return Term("to" if is_ratio else _BAR.get(setting, usual), "operator", sign)
        if sign == "→" and (self._next() in ("∞", "0", "-", "+") or " sub N." in last.words):
            setting = "limit"
        if sign == "→" and {last.written, self._next()} <= {*"pqrPQ¬"}:
            setting = "logic"
        if sign in "∼~" and re.match(r"[NUχt]$|.*(?:Bin|Pois|Exp|Unif|Norm|Ber)", self._next()):
            return Term("is distributed as", "operator", sign)
        if sign == "→" and setting in _ARROW:
            return Term(_ARROW[setting], "operator", sign)
        if sign == "≡" and {r"\pmod", r"\mod", r"\bmod", "mod"} & {*self._left[-12:]}:
            return Term("is congruent to", "operator", sign)
        if sign == "∇" and (product := self._take("·", "⋅", "×")):
            return Term("the curl" if product == "×" else "the divergence", "function")
        if sign in ("·", "⋅", "×") and last.words.startswith("vector"):
            return Term("cross" if sign == "×" else "dot", "operator", sign)
        if sign in signs.SUFFIXES:
            return Term(signs.SUFFIXES[sign], "value", sign)
        if sign.isalpha():
            return Term(sign, "name", sign)
        words = "" if sign in ')]}⦄⌋⌉⟩"“”' else signs.sign_name(sign)
        is_member = setting == "set" and sign == "∈" and {"|", "∣", ":"} & {*self._left[-8:]}
        if setting == "bound" or is_member or (last.kind == "mark" and sign not in "∈∉"):
            words = words.removeprefix("is ")
        return Term(words, "operator", sign)

    def _greek_unit(self, letter: str, last: Term) -> Term | None:
        """Ohms after a number, or a unit whose "μ" stands before its braces."""
        if last.kind != "number":
            return None
        if letter == "μ" and (unit := re.fullmatch(r"\\(?:text|mathrm)\{(\w+)\}", self._next())):
            self._left.pop()
            return self._prose("text", letter + unit[1], last)
        return self._prose("text", letter, last) if letter == "Ω" else None

    def _constant(self, sign: str) -> Term:
        if sign == "$" and self._next()[-1:].isdecimal():
            return Term(spoken_text(sign + self._left.pop()), "value")
        if sign in "ℝℕℤℚℂ" and self._next() == "^":
            letter = "RNZQC"["ℝℕℤℚℂ".index(sign)]
            self._left.pop()
            return Term(f"{letter}. {_words(self._argument(whole=True))}", "value")
        return Term(signs.CONSTANTS[sign], "letter" if "Α" <= sign <= "ϵ" else "value", sign)

    def _large(self, name: str, opening: str = "") -> Term:
        """A sum, an integral or a limit, with its bounds."""
        bounds: dict[str, str] = {}
        while script := self._take("_", "^"):
            bounds[script] = _words(self._argument("limit" if "limit" in name else "bound", True))
        if name == "limit" and not bounds and len(self._left) > 3 and self._left[-2] == "→":
            bounds["_"] = _words([term for _ in range(3) for term in self._argument("limit", True)])
        words = opening or f"the {name}"
        if "_" in bounds:
            link = (
                "as" if "limit" in name else "from" if "^" in bounds else "over" if name else "at"
            )
            words += f" {link} {bounds['_']}"
        words += f" to {bounds['^']}" if "^" in bounds else ""
        return Term(words, "function" if name else "value")

    def _root(self, degree: str, last: Term) -> Term:
        if self._take("["):
            index = self._inside(("]",), "")[0]
            written = _written(index)
            degree = ordinal(int(written[:9])) if written.isdecimal() else f"{_words(index)} th"
            degree = {"second": "square", "third": "cube", "N. th": "nth"}.get(degree, degree)
        joint = "times " * (last.kind in ("number", "letter", "value"))
        return Term(f"{joint}the {degree} root of {_closed(self._argument(whole=True))}", "value")

    def _brackets(self, opener: str, last: Term, setting: str) -> Term:
        is_call = last.kind == "function" or (opener in "([" and _is_function(last, self._left))
        inner_setting = "set" if opener == "⦃" else "arguments" if is_call else "tuple"
        closers = (")", "]") if opener in "([" else (signs.CLOSERS[opener],)
        inner, closer = self._inside(closers, setting if setting == "reaction" else inner_setting)
        if self._next() == "^" and _is_sum(inner) and last.written in ("", "P"):
            is_call = False  # A sum of squares, or compound interest.
        joint = "times " * (last.kind in ("number", "letter", "value") and not is_call)
        commas = [place for place, term in enumerate(inner) if term.written == ","]
        if opener in signs.FENCES:
            return Term(f"{joint}{signs.FENCES[opener]} {_closed(inner)}", "value")
        if opener == "⦃":
            rule = any(term.words == "such that" for term in inner)
            words = f"the set {'of ' * rule}{_words(inner)} ," if inner else "the empty set"
        elif is_call:
            words = "of " * (last.kind != "function") + _closed(inner)
            words += " , all" * (self._left[-2:] == ["2", "^"] and closer == "]")
        elif len(commas) == 1 and (opener, closer) not in (("(", ")"), ("⟨", "⟩")):
            kind = "closed" if (opener, closer) == ("[", "]") else "half open"
            low, high = _words(inner[: commas[0]]), _words(inner[commas[0] + 1 :])
            words = f"the {kind} interval from {low} to {high}"
        elif commas or setting == "reaction" or _written(inner).startswith("mod"):
            words = _words(inner)
        elif not _is_sum(inner) and (self._next() != "^" or _is_single(inner)):
            words = joint + _words(inner)
        else:
            words = f"{joint}the quantity {_words(inner)} ,"
        return Term(words, "value", ")")

    def _with_scripts(self, term: Term, setting: str) -> Term:
        """A term with the subscripts, powers and primes that follow it."""
        words, written = term.words, term.written
        while mark := self._take("_", "^", *signs.SUFFIXES):
            if mark in signs.SUFFIXES:
                words += f" {signs.SUFFIXES[mark]}"
                written = "f" if "prime" in signs.SUFFIXES[mark] else "#"
                continue
            if mark == "_" and (label := self._label()):
                words += f" {label}"
                continue
            script = self._argument(whole=True)
            if mark == "^" and _written(script) in ("th", "st", "nd", "rd"):
                words = spoken_text(written + _written(script))
            elif _written(script) in ("∘", "°") and (scale := _SCALES.get(self._next())):
                self._left.pop()
                words += f" degrees {scale}"
            elif mark == "_":
                is_count = term.kind == "name" or setting == "reaction"
                link = "base" if term.written == "log" else "" if is_count else "sub"
                words += f" {link} {_closed(script)}"
            elif _written(script) in ("-1", "−1") and (
                term.kind == "function" or written in "fgAM"
            ):
                words = f"inverse {words}" if term.kind == "function" else f"{words} inverse"
            elif term.kind == "name" and (setting == "reaction" or not term.words):
                words += f" {_words(script)}"
            else:
                words += " " + (
                    _POWERS.get(_written(script)) or f"to the power of {_closed(script)}"
                )
                written = "#"
        return Term(words, term.kind, written)

    def _label(self) -> str:
        """A subscript that is a word, as in "v_{max}"."""
        ahead = "".join(self._left[:-4:-1])
        label = re.fullmatch(r"\{(?:\\(?:text|mathrm)\{|\\)?(max|min)\}{1,2}", ahead)
        if label:
            del self._left[-3:]
        return label[1] if label else ""

    def _command(self, lexeme: str, last: Term, setting: str) -> Term:
        name, _, rest = lexeme[1:].partition("{")
        name, content = name.rstrip("* \n"), rest[:-1]
        if name in signs.PROSE:
            return self._prose(name, content, last)
        if name == "ce":
            formula = re.sub(r"(?<=[A-Za-z)])\d+", r"_{\g<0>}", content)
            return Term(_words(_Reading(formula, self._depth).row((), "reaction")), "value")
        if name == "begin":
            return Term(self._environment(content.rstrip("*")), "value")
        if name in signs.FRACTIONS:
            return self._fraction(last)
        if name.endswith("binom"):
            return Term(f"{_closed(self._argument())} choose {_closed(self._argument())}", "value")
        if name in signs.ACCENTS or name in ("vec", "overrightarrow"):
            inner = _words(self._argument())
            return Term(
                f"{inner} {signs.ACCENTS[name]}" if name in signs.ACCENTS else f"vector {inner}",
                "letter",
            )
        if name == "mathbb":
            letter = _written(self._argument())[:1]
            if letter == "E":
                return Term("the expected value", "function")
            self._left += [signs.COMMANDS.get(letter, letter)] if letter else []
            return Term("", "mark")
        if name in ("overset", "underset", "stackrel"):
            self._argument()
            return Term("", "mark")
        if name == "xrightarrow":
            arrow = _ARROW.get(setting, "goes to")
            return Term(f", with {_words(self._argument())} , {arrow}", "operator")
        if name in ("underbrace", "overbrace"):
            inner = _words(self._argument())
            label = f", that is {_words(self._argument())} ," if self._take("_", "^") else ""
            return Term(f"{inner} {label}", "value")
        if name == "not" and self._left:
            words = signs.sign_name(self._left.pop()[0]).replace("equals", "is equal to")
            return Term("is not " + words.removeprefix("is "), "operator")
        if name in signs.FUNCTIONS or name in signs.BOUNDS or name in ("mod", "bmod", "pmod"):
            return self._named(name)
        if name in ("\\", "quad", "qquad", "end"):
            return Term("," * (last.kind not in ("mark", "operator")), "mark")
        return Term(name if name.isalpha() else "and" * (name == "&"), "operator")

    def _prose(self, command: str, content: str, last: Term) -> Term:
        content = " ".join(re.sub(r"\\[,;! ]|[~{}]", " ", content).split())
        if (content in signs.FUNCTIONS or content in signs.BOUNDS) and last.kind != "number":
            return self._named(content)
        if last.kind == "number" and last.written != "#" and (unit := self._unit(content)):
            return Term(unit if last.written == "1" else plural(unit), "value")
        if command == "operatorname":
            return Term(spoken_text(content), "function")
        if re.search(r"[_^\\]", content) or (command == "mathrm" and len(content) < 3):
            setting = "reaction" if content[:1].isupper() else ""
            return Term(_words(_Reading(content, self._depth).row((), setting)), "name")
        is_symbol = re.fullmatch("[A-Z][a-z]?", content) and content not in ("If", "So", "No")
        return Term(spell(content) if is_symbol else spoken_text(content), "name", content)

    def _unit(self, symbols: str) -> str:
        """The name of a unit such as "m/s", with any power that stands after its braces."""
        top, _, bottom = symbols.replace("^", "").partition("/")
        if not unit_name(top):
            return ""
        if self._left[-2:] in (["2", "^"], ["3", "^"]):
            power, _ = self._left[-2:]
            del self._left[-2:]
            top, bottom = (top, bottom + power) if bottom else (top + power, "")
        return f"{unit_name(top) or top} {per(bottom) if bottom.isalnum() else ''}".strip()

    def _fraction(self, last: Term) -> Term:
        top, bottom = self._argument(), self._argument()
        above, below = _written(top), _written(bottom)
        if words := _simple_fraction(above, below):
            is_mixed = last.kind == "number" and int(above) < int(below)
            return Term("and " * is_mixed + words, "value")
        if above in ("d", "∂") and below[:1] == above and len(bottom) == 2:
            kind = "partial derivative" if above == "∂" else "derivative"
            return Term(f"the {kind} with respect to {bottom[1].words}", "function")
        joint = "times " * (last.kind in ("number", "letter", "value"))
        over = ", all over" if _is_sum(top) else "over the quantity" if _is_sum(bottom) else "over"
        return Term(f"{joint}{_words(top)} {over} {_closed(bottom)}", "value")

    def _environment(self, name: str) -> str:
        """Rows of cells: a matrix, cases, or lines of working."""
        end = (f"\\end{{{name}}}", f"\\end{{{name}*}}")
        rows: list[list[str]] = [[]]
        is_grid = name.endswith(("matrix", "cases")) or name == "array"
        while self._left:
            rows[-1].append(_words(self.row([*end, "\\\\", *["&"] * is_grid])))
            mark = self._take(*end, "\\\\", "&")
            if mark in end:
                break
            rows += [[]] * (mark == "\\\\")
        rows = [row for row in rows if any(row)]
        if name.endswith("cases"):
            return " ;, ".join(map(_case, rows))
        listed = " ;, ".join(" , ".join(row) for row in rows)
        if not name.endswith("matrix") or not rows:
            return listed
        if len(rows[0]) == 1 or len(rows) == 1:
            return f"the vector {listed.replace(';,', ',')} ,"
        size = f"{cardinal(len(rows))} by {cardinal(len(rows[0]))}"
        return f"the {'determinant of the ' * (name == 'vmatrix')}{size} matrix , {listed} ,"


def _simple_fraction(above: str, below: str) -> str:
    """Such as "three quarters", or nothing for a fraction that is better read with "over"."""
    is_short = above.isdecimal() and below.isdecimal() and len(above + below) < 5
    is_simple = is_short and int(above) < 20 and 1 < int(below) <= 12
    return fraction(int(above), int(below)) if is_simple else ""


def _case(cells: list[str]) -> str:
    has_word = len(cells) < 2 or re.match("(?i)if|for|when|otherwise|else", cells[1])
    return (" " if has_word else " if ").join(cell.strip(" ,") for cell in cells)


def _is_function(last: Term, left: list[str]) -> bool:
    """Whether brackets after a term hold its arguments. `left` has their content, backwards."""
    if last.kind == "name":
        return len(last.written) > 2 and " " not in last.written
    if last.written == ")":
        return " composed with " in last.words
    ahead = left[:-8:-1]
    is_brief = ahead[1:2] in ([")"], [","])
    return last.kind == "letter" and (last.written in _FUNCTION_LETTERS or is_brief)
