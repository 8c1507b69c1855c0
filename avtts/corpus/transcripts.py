"""Read the files that hold a corpus's words: lists, subtitles and plain text."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from avtts.errors import AvttsError
from avtts.tables import MAX_BYTES, read_rows
from avtts_frontend import TextError, read_text

FESTIVAL_LIST = "txt.done.data"
SUBTITLES = (".srt", ".vtt")
MAX_SCRIPT_BYTES = 2_000_000
"""Some thirty hours of speech."""

_NAME_HEADINGS = "id,file,filename,file path,path,clip,recording,utterance id,audio,audio file"
_NAMES = {
    "name": (*_NAME_HEADINGS.split(","), "video", "wav", "wav filename"),
    "text": ("transcript", "transcription", "sentence", "words", "prompt", "script"),
    "spoken": ("normalized text", "normalised text", "normalized transcription"),
}
_FESTIVAL_ROW = re.compile(r'\(\s*([^"\s][^"]*)"(.*)"\s*\)')
_UNSPOKEN = re.compile(r"<[^<>]*>|\{\\[^{}]*\}|\[[^\[\]]*\]|[♪♫]|^\s*(?:-\s|>>)", re.MULTILINE)
_LABELS = re.compile(r"^\s*(?:\([^()]*\)\s*|[A-Z][A-Z\d .'-]{1,30}:(?:\s+|$))+")
"""At the start of a line of subtitles: "(coughs)" and "TOM:"."""
_NUMBERING = re.compile(r"^[ \t]*\(?\d{1,6}[.):][ \t]+", re.MULTILINE)


def read_list(path: Path) -> Iterator[tuple[str, str]]:
    """The name and text of each row of a transcript list."""
    if path.name.casefold() == FESTIVAL_LIST:
        yield from _festival_rows(path)
        return
    # Without a header, a third cell is LJSpeech's spoken form after a bar, and of no interest
    # after a tab. After a comma it may be the rest of the text, so there it is an error.
    text = _text(path) if path.suffix.lower() in (".csv", ".tsv", ".txt") else ""
    bars, spare = _most_lines_hold("|", text), [f"cell {number}" for number in range(3, 10)]
    optional = ["spoken", *spare] if bars else spare if _most_lines_hold("\t", text) else []
    for row in read_rows(path, ["name", "text"], optional, aliases=_NAMES, headerless=True):
        yield row["name"], (bars and row["spoken"]) or row["text"]


def is_list(path: Path) -> bool:
    """Whether a `.txt` file has a name before each text, and is not a plain script."""
    return any(_most_lines_hold(separator, _text(path)) for separator in "\t|")


def _most_lines_hold(separator: str, text: str) -> bool:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return 2 * sum(separator in line for line in lines) > len(lines)


def read_words(path: Path) -> str:
    """The words of a text without its line numbers, or of subtitles without their markup."""
    text = _text(path, MAX_SCRIPT_BYTES)
    if path.suffix.lower() in SUBTITLES:
        return "\n".join(_spoken_lines(text))
    unnumbered, count = _NUMBERING.subn("", text)
    is_numbered = count > 1 and 2 * count > sum(bool(line.strip()) for line in text.splitlines())
    return (unnumbered if is_numbered else text).strip()


def _text(path: Path, limit: int = MAX_BYTES) -> str:
    try:
        if path.stat().st_size > limit:
            raise AvttsError(f"{path} is over {limit // 10**6} MB, a text's limit. Split it.")
        return read_text(path)
    except TextError as error:
        raise AvttsError(f"{path}: {error}") from None
    except OSError as error:
        raise AvttsError(f"Cannot read {path}: {error.strerror}.") from None


def _festival_rows(path: Path) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(map(str.strip, _text(path).splitlines()), 1):
        if row := _FESTIVAL_ROW.fullmatch(line):
            yield row[1].strip(), re.sub(r"\\(.)", r"\1", row[2])
        elif line.startswith("("):
            raise AvttsError(f'{path}, line {number}: write each row as ( name "Its words." )')


def _spoken_lines(subtitles: str) -> Iterator[str]:
    import pysubs2

    # pysubs2 drops a cue's last line if it is a number, so each is given a mute line to end on.
    text = "\n".join(line.strip() or "\n[]" for line in [*subtitles.splitlines(), ""])
    kind, shown = "vtt" if text.startswith("WEBVTT") else "srt", ""
    for cue in pysubs2.SSAFile.from_string(text, kind, keep_html_tags=True):
        for number, line in enumerate(
            cue.text.removeprefix(r"[]\N").split(r"\N\N")[0].split(r"\N")
        ):
            words = _LABELS.sub("", html.unescape(_UNSPOKEN.sub("", line))).strip()
            # Rolling captions start each cue with the last line of the cue before.
            if words and (number or words != shown):
                yield words
            shown = words
