"""Captions and transcripts, less what nobody says: times, speakers' labels, and notes.

What is taken out becomes spaces, so that every other character keeps its place.
"""

import re

from avtts_frontend.markup import CAPTIONS
from avtts_frontend.vocabulary import FUNCTION_WORDS, word_set

_TIME = r"\d{1,2}(?::\d\d){1,2}(?:[.,]\d{1,3})?"
_BLOCK = r"(?:[^\r\n]++(?:\r\n?|\n|\Z))*+"
_LINE_START = r"(?:\A\ufeff?|(?<=[\r\n]))[ \t]*+"
_CUES = re.compile(
    rf"\A\s*+\ufeff?WEBVTT(?:(?![^\r\n]*-->)[^\r\n]*+(?:\r\n?|\n|\Z)(?![\r\n]))*+[^\r\n>]*+(?![^\r\n])"
    rf"|(?:(?<=\n\n)|(?<=\n\r\n)|(?<=\r\r)|(?<=[\r\n])[ \t]++(?:\r\n?|\n)(?=NOTE\s))"
    rf"(?:(?:NOTE|STYLE|REGION)\b[^\r\n]*+(?:\r\n?|\n)?{_BLOCK}"
    rf"|[^\r\n]++(?=(?:\r\n?|\n){_TIME} *+-->))"
    rf"|{_LINE_START}(?:\d++[ \t]*+(?:\r\n?|\n)\s*+)?{_TIME} *+--?> *+{_TIME}[^\r\n]*+"
    rf"|\[{_TIME} *+--> *+{_TIME}\]|<{_TIME}>|</?(?:v|c|lang)(?:[ .][^<>\r\n]*+)?>"
    rf"|\{{\\[^{{}}\r\n]*+\}}"
)
_TIMES = re.compile(
    rf"[\[(]{_TIME}(?: *+[-–>]++ *+{_TIME})?[\])]"
    rf"|{_LINE_START}(?:{_TIME}(?: *+[-–]++ *+{_TIME})?(?=[ \t]*+(?:[\r\n]|\Z)|[ \t]++[-–"
    rf"|]? *+(?![AP]\.?M\b)[A-Z]))"
)
_NOTES = re.compile(
    r"(?i)(?<!\x1b)(?!(?<=\w)\[\w\])\[(?!(?:short |long )?pause)"
    r"[^][\r\n]{1,60}\](?!\():?|[♪♫]++|&gt;&gt;|>>"
    r"|[(*](?:\w+ ){0,2}(?:music|laugh|applau|cough|sigh|inaudible|cheer|chuckl|silence|crosstalk"
    r"|gasp|clears|noise|groan|whisper|slams|rings|ringing|knocking|beep"
    r"|sobbing|screams|sniff|giggl|grunt|indistinct|unintelligible)\w*+(?: \w+){0,2}[)*]"
)
_NAME = r"[A-Z][\w.'’-]{0,20}(?: (?:[A-Z][\w.'’-]{0,20}|\d\d?)){0,2}"
_LABEL = re.compile(
    rf"{_LINE_START}(?P<tag>(?:<[^<>]{{1,40}}>)?)(?:- ?)?(?:\*\*)?(?:({_NAME})"
    rf"(?: \([^()\r\n]{{1,30}}\))? *+(?:\*\*)?:(?:\*\*)?(?=\s)"
    rf"|({_NAME})(?:  +|\t| (?=[\[(]))[(\[]?{_TIME}[)\]]?:?(?=\s)|(Speaker \d++)(?=[ \t]*+[\r\n]))"
)
_NOT_NAMES = FUNCTION_WORDS - {"a"} | word_set("""note warning remember step tip example first
    second third next finally chapter lesson part rule important caution listen number today""")


def without_cues(text: str) -> str:
    """The words of SRT or WebVTT captions. Rolling captions, which repeat a line, give it once."""
    text = _without_notes(_blanked(_CUES, text))
    lines, last = text.splitlines(keepends=True), ""
    for number, line in enumerate(lines):
        if (
            (words := " ".join(line.split())) == last
            and words.count(" ") > 1
            and words[-1].isalnum()
        ):
            lines[number] = " " * len(line)
        last = words or last
    return "".join(lines)


def spoken_part(text: str) -> str:
    """The words of a transcript that its recording has. Captions are left for `read`."""
    return text if CAPTIONS.match(text) else _without_notes(text)


def _without_notes(text: str) -> str:
    text = _LABEL.sub(_without_label, text)
    return _LABEL.sub(_without_label, _blanked(_NOTES, _blanked(_TIMES, text)))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: re.sub(r"[^\r\n]", " ", match[0]), text)


def _without_label(match: re.Match[str]) -> str:
    name = match[2] or match[3] or match[4]
    return (
        match[0]
        if name.split()[0].lower() in _NOT_NAMES
        else match[0][: match.end("tag") - match.start()].ljust(len(match[0]))
    )
