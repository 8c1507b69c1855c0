"""How commands are given text: TEXT, -f FILE, or - for standard input."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

TextArgument = Annotated[
    str | None,
    typer.Argument(metavar="[TEXT]", help="Plain text, Markdown or SSML; - reads standard input."),
]
FileOption = Annotated[
    Path | None,
    typer.Option(
        "-f", "--file", metavar="FILE", help="Read a text, .html, .docx, .srt or .vtt file."
    ),
]
LexiconOption = Annotated[
    Path | None,
    typer.Option(
        "--lexicon", metavar="FILE", help="Your own pronunciations, as ARPAbet or respellings."
    ),
]


def text_from(text: str | None, file: Path | None, *outputs: Path | None) -> str:
    """The text that a command was given, in whichever of the three ways. No output is its file."""
    from avtts.errors import AvttsError
    from avtts.files.outputs import Inputs
    from avtts_frontend.documents import decode_document, read_document

    if text is not None and file is not None:
        raise AvttsError("Give the text or -f FILE, not both.")
    piped = "-" in (text, str(file))
    for output in filter(None, outputs):
        Inputs(["/dev/stdin" if piped else file]).protect(output)
    if piped:
        return decode_document(sys.stdin.buffer.read())
    if file is not None:
        return read_document(file)
    if text is None:
        raise AvttsError("There is no text. Give it in quotes, as -f FILE, or as - to pipe it in.")
    if _names_document(text):
        raise AvttsError(
            f"{text} is a file. To read it, put -f before it. To say its name, pipe it in."
        )
    return text


def _names_document(text: str) -> bool:
    """Not by `Path.is_file`, which fails on a text that is too long for a name."""
    return bool(re.search(r"\.[A-Za-z]{2,8}\Z", text)) and os.path.isfile(text)  # noqa: PTH113
