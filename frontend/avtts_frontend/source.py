"""The input: bytes into text, and places in it."""

from pathlib import Path

from avtts_frontend.errors import TextError

BREAKS = "\n\r\v\f\x85\u2028\u2029"
"""The characters that end a line."""

_ENCODINGS = ["utf_32", "utf_16", "utf_8", "cp1252", "utf_16_le"]
"""In order of preference. The first two are tried only after their byte-order marks, and the last
only after a character that looks like one of its own."""


def decode(data: bytes, name: str = "The input") -> str:
    """Text from UTF-8, UTF-16 or Windows-1252, without any byte-order mark."""
    from charset_normalizer import from_bytes

    # Its own ranking misreads short texts, such as "£5" in UTF-8, so it only says what decodes.
    encodings = _ENCODINGS if data[1:2] == b"\0" else _ENCODINGS[:-1]
    matches = from_bytes(data, cp_isolation=encodings, threshold=100, preemptive_behaviour=False)
    for match in sorted(matches, key=lambda match: _ENCODINGS.index(match.encoding)):
        if "\0" not in (text := str(match)):
            return text
    raise TextError(f"{name} is not plain text. Save it as text, in UTF-8.")


def read_text(path: Path) -> str:
    """The text of a file."""
    return decode(path.read_bytes(), str(path))


def place(text: str, offset: int) -> str:
    """Where a character is, as an editor shows it: "line 3, column 7"."""
    start = max(text.rfind("\n", 0, offset), text.rfind("\r", 0, offset)) + 1
    breaks = text.count("\n", 0, start) + text.count("\r", 0, start) - text.count("\r\n", 0, start)
    return f"line {breaks + 1}, column {offset - start + 1}"
