"""The voice that ships with avtts."""

from pathlib import Path

DEFAULT = Path(__file__).with_name("default")
"""The folder of the default voice."""
