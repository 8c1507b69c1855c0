"""Web and e-mail addresses, and the names of files."""

import re

from avtts_frontend.dictionary import is_known
from avtts_frontend.normalise.numerals import digits, in_pairs
from avtts_frontend.normalise.rules import Match, rule, spell
from avtts_frontend.normalise.words import in_capitals, mixed_case
from avtts_frontend.vocabulary import SHORT_WORDS, table, word_set

SIGN_NAMES = table("""@ at, . dot, / slash, : colon, - dash, _ underscore, ? question mark,
    = equals, & ampersand, # hash, % percent, + plus, ~ tilde, \\ backslash,
    * star, | pipe, ^ caret, $ dollar, ! exclamation mark, ; semicolon, < less than,
    > greater than, ( open parenthesis, ) close parenthesis, [ open bracket, ] close bracket,
    { open brace, } close brace, ' apostrophe, " quote, ` backtick""") | {",": "comma"}
_ENDINGS = word_set("""com org net edu gov mil int info biz io ai app dev co uk us ca au de fr it es
    nl eu ch jp cn ru br in nz tv me ly fm xyz txt md pdf doc docx xls xlsx ppt pptx csv tsv json
    xml yaml yml toml html htm css js ts py rs sh cpp exe zip gz png jpg jpeg gif svg wav mp3 mp4
    log tsx jsx ini cfg env lock sql java rb php pyc tar bat dll ipynb tex srt vtt""")
_SAID_AS_WORDS = word_set("com org gov biz dev co doc api www bin lib faq") - {
    "api",
    "www",
    "faq",
} | {"py", "env"}
_TAIL = r"[\w/#=&%+~-]"


def _address(written: str) -> str:
    words = []
    for part in re.finditer(r"[A-Za-z]+|\d+|.", written):
        if part[0].isdecimal():
            is_year = re.fullmatch(r"(?:19|20)\d\d", part[0])
            words.append(in_pairs(part[0]) if is_year else digits(part[0]))
        elif part[0].isalpha():
            is_ending = (
                written[part.start() - 1 : part.start()] == "."
                and written[part.end() : part.end() + 1] in "/"
            )
            words.append(name_in_address(part[0], is_ending))
        else:
            words.append(SIGN_NAMES.get(part[0], ""))
    return " ".join(words)


def name_in_address(letters: str, is_ending: bool) -> str:
    lower = letters.lower()
    if lower in _SAID_AS_WORDS:
        return lower
    if len(lower) == 1 or (len(lower) == 2 and is_ending and lower != "me"):
        return spell(lower)
    if len(lower) <= 3:
        is_word = lower in SHORT_WORDS or (
            is_known(lower) and re.fullmatch("[^aeiou][aeiou][^aeiou]", lower)
        )
        return lower if is_word else in_capitals(lower.upper())
    return (
        in_capitals(lower.upper())
        if len(lower) <= 5 and not is_known(lower)
        else mixed_case(letters)
    )


@rule(
    "digit letter",
    rf"(?a)(?:[A-Za-z]{{2,8}}://|www\.|[A-Z]:\\)(?:[\w./:?@#=&%+~\\-]{{0,500}}{_TAIL})"
    r"|\w[\w.+&%-]{0,64}@\w[\w-]{0,62}(?:\.\w[\w-]{0,62}){1,6}(?:/[\w/-]{0,200})?",
)
def _plain_address(match: Match) -> str:
    return _address(match[0].removesuffix("/"))


@rule(
    "digit letter",
    rf"(?a)(?:[\w-]{{1,63}}+\.){{1,6}}([A-Za-z][a-z\d]{{1,3}}|[A-Z]{{3}})\b(?!\.\w)(?:/[\w./:?#=&%+~-]{{0,500}}{_TAIL})?",
)
def _bare_address(match: Match) -> str | None:
    is_address = match[1].lower() in _ENDINGS and not match[1].istitle()
    return (
        _address(match[0])
        if is_address or (match[0].count(".") > 1 and ".com." in match[0])
        else None
    )
