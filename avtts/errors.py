"""The errors that users are meant to see."""

from importlib.util import find_spec


class AvttsError(Exception):
    """A job that cannot be done. The message names the cause and the remedy."""


class UnusableRecording(AvttsError):
    """A recording that a build must leave out. The message is the reason."""


def require_extra(extra: str, *modules: str) -> None:
    """Stop with the install command unless the modules of an optional extra are there."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise AvttsError(
            f"This needs {', '.join(missing)}, from the '{extra}' extra. "
            f'In the avtts folder, run: pip install ".[{extra}]"'
        )
