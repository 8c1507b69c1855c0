"""Where avtts keeps files of its own for this user."""

import os
from pathlib import Path

import platformdirs

_OVERRIDE = "AVTTS_USER_FOLDER"


def user_cache() -> Path:
    """For what can be made again. The folder may not exist, and may not be writable."""
    folder = os.environ.get(_OVERRIDE)
    return Path(folder, "cache") if folder else platformdirs.user_cache_path("avtts", False)


def user_state() -> Path:
    """For what cannot be made again, and is private to this user."""
    folder = os.environ.get(_OVERRIDE)
    return Path(folder, "state") if folder else platformdirs.user_state_path("avtts", False)


def user_studio() -> Path:
    """Where the Record page keeps recordings and voices, unless it is given another home."""
    folder = os.environ.get(_OVERRIDE)
    return Path(folder, "studio") if folder else Path.home() / "avtts-studio"
