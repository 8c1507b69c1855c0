"""Commands that avtts offers, written so that they can be pasted into the user's shell."""

import re
import shlex
import sys
from functools import cache
from os import PathLike, fspath

_PLAIN_ON_WINDOWS = re.compile(r"[\w./\\:-]+")
_WINDOWS_SHELLS = {"cmd": "cmd", "powershell": "powershell", "pwsh": "powershell", "bash": "posix"}


def shell_words(*words: str | PathLike[str]) -> str:
    """A command, or some of its arguments, quoted for the shell that started this process."""
    quote = {"posix": shlex.quote, "cmd": _for_cmd, "powershell": _for_powershell}[_shell()]
    return " ".join(quote(fspath(word)) for word in words)


@cache
def _shell() -> str:
    if sys.platform != "win32":
        return "posix"
    import psutil

    names = (parent.name().lower().removesuffix(".exe") for parent in psutil.Process().parents())
    return next((_WINDOWS_SHELLS[name] for name in names if name in _WINDOWS_SHELLS), "cmd")


def _for_cmd(word: str) -> str:
    """Quotes do not hide a % from cmd, and a backslash before a quote would escape it."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    pieces = (re.sub(r'(\\+)("|$)', r"\1\1\2", piece) for piece in word.split("%"))
    return "^%".join('"' + piece.replace('"', '""') + '"' for piece in pieces)


def _for_powershell(word: str) -> str:
    """PowerShell takes curly single quotes for straight ones."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
