"""Source code and commands, as a programmer reads them aloud."""

import re
from collections.abc import Iterator

from avtts_frontend.dictionary import is_known
from avtts_frontend.normalise.numerals import decimal, digits, in_pairs
from avtts_frontend.normalise.rules import spell
from avtts_frontend.normalise.short_forms import CODE_WORDS
from avtts_frontend.normalise.web import SIGN_NAMES, name_in_address
from avtts_frontend.normalise.words import mixed_case
from avtts_frontend.scanning import spoken_text
from avtts_frontend.vocabulary import SHORT_WORDS, table, word_set

_OPERATORS = table("""=== triple equals, !== not double equals, == double equals, != not equals,
    <= less than or equal to, >= greater than or equal to, && and, || or, -> arrow, => arrow,
    <- left arrow, += plus equals, -= minus equals, *= times equals, /= divide equals,
    := colon equals, ++ plus plus, ** star star, // slash slash, :: colon colon, << left shift,
    >> right shift, ?? double question mark, ... dot dot dot, () parentheses, [] square brackets,
    %= mod equals, |= or equals, &= and equals, //= slash slash equals, |> pipe,
    !! bang bang, <=> spaceship, {} curly braces, <> angle brackets""")
_BY_THEMSELVES = table("&& double ampersand, || double pipe")
_BETWEEN_VALUES = table("- minus, * times, / divided by, % mod, ** to the power of")
_SAID_AS_WORDS = word_set("""def var int len str bin lib dev env git pip sed awk vim tar sys dir div
    num arg obj val err req res doc com org gov mod sum abs del mut pub ref opt nav vue js""") - {
    "js"
}
_LEXEME = re.compile(
    r"(?P<decrement>(?<=\w)--(?![\w>-])|(?<![\w-])--(?=[a-z]\b(?!-)))|"
    r"(?P<hex>0x[\da-fA-F]{1,16}\b)|(?P<number>\d{1,3}(?:_\d{3}){1,6}\b"
    r"|(?<!\w)\d(?:\.\d{1,20})?e[-+]?\d\d?\b|\d{1,40}(?:\.\d{1,40}){0,4})"
    r"|(?P<letters>[^\W\d_]{1,40}(?:'(?:t|s|re|ll|ve|m|d)\b(?!'))?)"
    rf"|{'|'.join(map(re.escape, sorted(_OPERATORS, key=len, reverse=True)))}|\S"
)
_ENDS_VALUE = re.compile(r"(?:[\d)\]]|(?<![\w/-])[a-z])$")
_STARTS_VALUE = re.compile(r"[\d(]|[a-z](?![\w/.-])")
_CHARACTER_RANGES = word_set("a-z A-Z 0-9 1-9 a-f A-F")
_COMMANDS = re.compile(
    r"\s*(?:\$ )?(?:sudo|ls|cd|rm|cp|mv|cat|echo|git|grep|find|pip|npm|docker|curl|chmod|tar"
    r"|python|SELECT|select)\b"
)


def spoken_code(code: str) -> Iterator[tuple[int, int, str]]:
    """Ranges of some code, each with what is said for it."""
    has_words = any(character.isalnum() for character in code)
    is_command = bool(_COMMANDS.match(code))
    for match in _LEXEME.finditer(code):
        if match["letters"]:
            spoken = _letters(match)
        elif match["number"]:
            spoken = _number(match)
        elif match["hex"]:
            spoken = " ".join(spell(character) or digits(character) for character in match[0])
        elif match["decrement"]:
            spoken = "minus minus"
        elif has_words:
            spoken = _sign(match, is_command)
        else:
            spoken = _BY_THEMSELVES.get(match[0]) or _name(match[0])
        yield match.start(), match.end(), spoken


def _name(sign: str) -> str:
    return _OPERATORS.get(sign) or SIGN_NAMES.get(sign) or ("" if sign.isascii() else sign)


def _letters(match: re.Match[str]) -> str:
    word, before = match[0], match.string[max(0, match.start() - 2) : match.start()]
    lower = word.lower()
    if not word.isascii() or "'" in word:
        return word
    if before.lstrip() == "-" and len(word) <= 4 and lower not in ("name", "type", "exec", "help"):
        return spell(word)  # Short options, as in "ls -la".
    if lower in CODE_WORDS:
        return CODE_WORDS[lower]
    if re.fullmatch("[a-z]+[A-Z]", word):
        return f"{CODE_WORDS.get(word[:-1]) or name_in_address(word[:-1], False)} {word[-1]}."
    if not (word.islower() or word.isupper() or word.istitle()):
        return " ".join(CODE_WORDS.get(hump.lower(), hump) for hump in mixed_case(word).split())
    if lower in _SAID_AS_WORDS or (len(word) > 1 and lower in SHORT_WORDS):
        return lower
    if len(word) > 3 and is_known(lower):
        return lower
    return name_in_address(lower, is_ending=before.endswith("."))


def _number(match: re.Match[str]) -> str:
    written, before = match[0], match.string[max(0, match.start() - 12) : match.start()]
    if "_" in written or "e" in written:
        return spoken_text(written.replace("_", ","))
    if "." in written:
        parts = written.split(".")
        if len(parts) == 4:
            return " dot ".join(map(digits, parts))
        return decimal(written) if len(parts) == 2 else " point ".join(map(decimal, parts))
    if re.search(r"(?:chmod|umask) (?:-R )?$", before) or len(written) > 7:
        return digits(written)
    is_name = (
        before[-1:].isalpha()
        or ":" in before[-1:] + match.string[match.end() :][:1]
        or re.fullmatch("[45][012][1-9]", written)
    )
    return in_pairs(written) if is_name and not written.endswith("000") else decimal(written)


def _sign(match: re.Match[str], is_command: bool) -> str:
    sign, code = match[0], match.string
    before, after = code[max(0, match.start() - 2) : match.start()], code[match.end() :][:2]
    left, right = before[-1:] or " ", after[:1] or " "
    is_spaced = left == right == " " and bool(before.strip()) and bool(after.strip())
    is_tight = _ENDS_VALUE.search(before) and _STARTS_VALUE.match(after)
    if (
        left + sign + right in _CHARACTER_RANGES
        and "[" in code[max(0, match.start() - 20) : match.start()]
    ):
        return "to"
    if sign == "-" and left.isdigit() and right.isdigit():
        is_tight = None  # It is a date or a range.
    if sign in _BETWEEN_VALUES and not is_command and (is_spaced or is_tight):
        return _BETWEEN_VALUES[sign]
    if sign == "-":
        if right.isdigit() and not left.isalnum() and not is_command and left != "-":
            return "minus"
        return "" if left.isalpha() and right.isalpha() else "dash"
    if sign == "_":
        return "" if left.isalnum() and right.isalnum() else "underscore"
    if sign == "!" and not left.isalnum():
        return "not" if right.isalpha() or right == "(" else "bang"
    if sign in ("()", '"', "'", "`") or (sign == "$" and not before and right == " "):
        return "empty string" if sign == right and left in " (=" and after[1:] in " ),;" else ""
    if sign == "[" and (left.isalnum() or left in ")]"):
        return "at"
    if sign in ("[]", "{}"):
        return "array" if left.isalnum() else "empty " + _OPERATORS[sign].split()[1]
    if sign == ">>" and is_command:
        return "append to"
    if sign == ":" and is_spaced:
        return "colon"
    if sign == "{" and left == "$":
        return ""
    if (
        sign in ("<", ">", ">>", "<>")
        and not is_spaced
        and re.search(r"</?[A-Za-z][^<>]*>", code[:200])
    ):
        return "of" if sign == "<" and left.isalnum() else ""
    if (
        sign in "([{}]),"
        or (sign in ":;!" and right == " ")
        or (sign in "!?." and left.isalpha() and right in "\"'")
        or (sign == "." and left.isalpha() and right == " ")
    ):
        is_inner = code[match.end() :][:20].strip(")]};: ") and (sign != "(" or left == " ")
        return "," if is_inner and match.start() else ""
    return _name(sign)
