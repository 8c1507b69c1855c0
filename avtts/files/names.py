"""Names that users give, and that become the names of files on any system."""

import re
import unicodedata
from pathlib import PureWindowsPath

MAX_NAME_BYTES = 240
"""File systems allow 255, and the extension needs some."""
_FORBIDDEN = re.compile(r'[<>:"|?*]')
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³]) *(\..*)?")


def folded(name: str) -> str:
    """A name as many file systems see it, blind to letter case and to how an accent is spelt."""
    return unicodedata.normalize("NFC", name).casefold()


def name_problem(name: str) -> str:
    """Why `name`, with an extension added, is no safe path within a folder; or "" if it is.

    A slash makes a subfolder. The answer is the same on every system, as folders get copied.
    """
    parts = name.split("/")
    if not name:
        return "It has no name. Give it one."
    if "\\" in name or PureWindowsPath(name).is_absolute() or not parts[0] or ".." in parts:
        return "Its name could lead out of the output folder. Use one like intro or week1/intro."
    if any(not part or part.startswith(".") for part in parts):
        return "Its file would be hidden or nameless. Start each part of its name with a letter."
    if any(unicodedata.category(character) == "Cc" for character in name):
        return "Its name holds a line break or another control character. Take that out."
    if any(len(part.encode(errors="replace")) > MAX_NAME_BYTES for part in parts):
        return f"Its name is longer than {MAX_NAME_BYTES} bytes. Shorten it."
    if found := _FORBIDDEN.search(name):
        return f"Its name holds {found[0]!r}, which Windows allows in no file name. Take that out."
    if device := next(filter(None, map(_DEVICE.fullmatch, parts)), None):
        return f"Windows keeps the name {device[1]!r} for a device. Choose another."
    if any(part.endswith((".", " ")) for part in parts[:-1]):
        return "Windows allows no folder whose name ends in a dot or a space. Take that out."
    return ""
