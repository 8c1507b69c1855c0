"""The input: bytes into text, and places in it."""

from pathlib import Path

from avtts_frontend.errors import TextError


def decode(data: bytes) -> str:
    """Text from the bytes of a file."""
    from charset_normalizer import from_bytes

    match = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "utf_16_le", "cp1252"], threshold=1.0
    ).best()
    if match is None:
        raise TextError("This is not plain text. Save it as UTF-8 text.")
    return str(match)


def read_text(path: Path) -> str:
    """The text of a file."""
    return decode(path.read_bytes())


def place(text: str, offset: int) -> str:
    """Where a character is, as an editor shows it: "line 3, column 7"."""
    start = max(text.rfind("\n", 0, offset), text.rfind("\r", 0, offset)) + 1
    breaks = text.count("\n", 0, start) + text.count("\r", 0, start) - text.count("\r\n", 0, start)
    return f"line {breaks + 1}, column {offset - start + 1}"
