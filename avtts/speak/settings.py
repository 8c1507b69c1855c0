"""How a text is to be spoken."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TypedDict, Unpack

from avtts.errors import AvttsError
from avtts.selection.weights import Method, Preset, Weights, preset_weights, read_weights
from avtts_frontend import Lexicon

FilePath = str | PathLike[str]

SLOWEST, FASTEST = 0.5, 2.0


class Options(TypedDict, total=False):
    """The keywords of `Voice.say`, `Voice.stream` and `Voice.write`."""

    preset: Preset
    """Whose joins matter more: "balanced" (the default), "best-video" or "best-audio"."""
    method: Method
    """Either "learned" (the default), or "paper" for the paper's costs alone."""
    weights: FilePath | Weights | None
    """A JSON file that changes some of the preset's weights, or a whole set of them."""
    rate: float
    """From 0.5 to 2 times the speaker's own."""
    lexicon: FilePath | Lexicon | None
    exclude: str | Iterable[str]
    """Names of recordings to take nothing from."""
    approximate: bool
    """Whether a phone that the voice lacks is said as the nearest one, and is not an error."""


@dataclass(frozen=True)
class Settings:
    """`Options`, checked, with their files read."""

    weights: Weights
    rate: float
    lexicon: Lexicon | None
    exclude: frozenset[str]
    approximate: bool


def make_settings(**options: Unpack[Options]) -> Settings:
    if unknown := sorted(options.keys() - Options.__optional_keys__):
        raise TypeError(f"unknown option {unknown[0]!r}: use {', '.join(Options.__annotations__)}")
    rate = options.get("rate", 1.0)
    if not SLOWEST <= rate <= FASTEST:
        raise AvttsError(f"A rate of {rate} is out of range. Give one from {SLOWEST} to {FASTEST}.")
    preset = preset_weights(options.get("preset", "balanced"), options.get("method", "learned"))
    weights, lexicon = options.get("weights") or preset, options.get("lexicon")
    exclude = options.get("exclude", ())
    return Settings(
        weights=weights if isinstance(weights, Weights) else read_weights(Path(weights), preset),
        rate=rate,
        lexicon=Lexicon.load(Path(lexicon)) if isinstance(lexicon, str | PathLike) else lexicon,
        exclude=frozenset([exclude] if isinstance(exclude, str) else exclude),
        approximate=options.get("approximate", False),
    )
