"""Read the words of one recording: a reader for each kind of file."""

import html
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from avtts.errors import AvttsError
from avtts_frontend import TextError, read_text

SUBTITLES = (".srt", ".vtt")
MAX_SCRIPT_BYTES = 2_000_000
"""Some thirty hours of speech."""
MAX_TEXTGRID_BYTES = 100_000_000

_UNSPOKEN = re.compile(r"<[^<>]*>|\{\\[^{}]*\}|\[[^\[\]]*\]|[♪♫]|^\s*(?:-\s|>>)", re.MULTILINE)
_LABELS = re.compile(r"^\s*(?:\([^()]*\)\s*|[A-Z][A-Z\d .'-]{1,30}:(?:\s+|$))+")
"""At the start of a line of subtitles: "(coughs)" and "TOM:"."""
_CUE_TIMES = re.compile(r"^[\d:., ]+\d\s*-->\s*\d.*", re.MULTILINE)
_NUMBERING = re.compile(r"^[ \t]*\(?\d{1,6}[.):][ \t]+", re.MULTILINE)
_TIMED_LABEL = re.compile(r"^\s*\d+(?:\.\d+\s+|\s+\d{3,}\s+)\S", re.MULTILINE)
_WORD_TIER = re.compile(r"word|ort|transcr|text|sentence|utterance", re.IGNORECASE)
_NO_WORDS = ("", "sil", "sp", "spn", "pau", "#")


def read_words(path: Path) -> str:
    """The words of a file that `READERS` has a reader for."""
    return READERS[path.suffix.lower()](path).strip()


def read_limited(path: Path, limit: int = MAX_SCRIPT_BYTES) -> str:
    try:
        if path.stat().st_size > limit:
            raise AvttsError(f"{path} is over {limit // 10**6} MB, a text's limit. Split it.")
        return read_text(path)
    except TextError as error:
        raise AvttsError(str(error)) from None
    except OSError as error:
        raise AvttsError(f"Cannot read {path}: {error.strerror}.") from None


def uncapitalised(text: str) -> str:
    """Speech corpora often write every word in capitals, which would be read as letters."""
    return text.capitalize() if text.isupper() and re.search(r"\w\w \w\w|\w{5}", text) else text


def _plain(path: Path) -> str:
    """Without the numbers of its lines, if most have one."""
    text = read_limited(path)
    unnumbered, count = _NUMBERING.subn("", text)
    is_numbered = count > 1 and 2 * count > sum(bool(line.strip()) for line in text.splitlines())
    return unnumbered if is_numbered else text


def _lab(path: Path) -> str:
    """The Montreal Forced Aligner's plain words. Festival's and HTK's timed phones give none."""
    text = read_limited(path)
    return "" if len(_TIMED_LABEL.findall(text)) > 1 else uncapitalised(text)


def _textgrid(path: Path) -> str:
    """Praat's tier that is named for words, or else the one with the longest labels."""
    from praatio.utilities import errors, textgrid_io

    try:
        tiers = textgrid_io.parseTextgridStr(read_limited(path, MAX_TEXTGRID_BYTES))["tiers"]
    except (errors.PraatioException, ValueError, LookupError, TypeError):
        raise AvttsError(f"{path.name} is not a TextGrid in text form: save it as one") from None
    choices = []
    for tier in tiers:
        labels = (_UNSPOKEN.sub("", entry[-1]).strip() for entry in tier["entries"])
        if words := [label for label in labels if label not in _NO_WORDS]:
            text = " ".join(words)
            choices.append((bool(_WORD_TIER.search(tier["name"])), len(text) / len(words), text))
    return uncapitalised(max(choices)[-1]) if choices else ""


def _subtitles(path: Path) -> str:
    return "\n".join(_spoken_lines(read_limited(path)))


def _spoken_lines(subtitles: str) -> Iterator[str]:
    import pysubs2

    # pysubs2 drops a cue's last line if it is a number, so each is given a mute line to end on.
    text = "\n".join(line.strip() or "\n[]" for line in [*subtitles.splitlines(), ""])
    # It also passes over times that lack hours or milliseconds. None is used, so any will do.
    text, shown = _CUE_TIMES.sub("00:00:00,000 --> 00:00:01,000", text), ""
    for cue in pysubs2.SSAFile.from_string(text, "srt", keep_html_tags=True):
        body = cue.text.removeprefix(r"[]\N").split(r"\N\N")[0]
        for number, line in enumerate(body.split(r"\N")):
            words = _LABELS.sub("", html.unescape(_UNSPOKEN.sub("", line))).strip()
            # Rolling captions start each cue with the last line of the cue before.
            if words and (number or words != shown):
                yield words
            shown = words


READERS: dict[str, Callable[[Path], str]] = {
    **dict.fromkeys(SUBTITLES, _subtitles),
    ".txt": _plain,
    ".lab": _lab,
    ".textgrid": _textgrid,
}
