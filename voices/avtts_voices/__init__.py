"""The voices that ship with avtts."""

from pathlib import Path

DEFAULT = Path(__file__).with_name("default")
"""The folder of the default voice."""
BUILT_IN = {"default": DEFAULT, "woman": DEFAULT, "man": DEFAULT.with_name("man")}
"""Folders by name. The default voice has a second name, for when another is made the default."""
