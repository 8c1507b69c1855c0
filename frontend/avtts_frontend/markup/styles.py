"""The rate, pitch, volume and emphasis that SSML's tags ask for."""

import math
import re
from collections.abc import Iterator, Mapping

from avtts_frontend.errors import TextError
from avtts_frontend.records import SILENT
from avtts_frontend.tokens import Style, Token

MIN_RATE, MAX_RATE = 0.2, 4.0
MAX_PITCH = 12.0
"""Semitones either way. More is taken as this much."""
MAX_VOLUME = 12.0
"""Decibels. More is taken as this much."""
_USUAL_HERTZ = 170.0
"""What a pitch in hertz is measured against, as the front end knows no voice."""

_RATES = {"x-slow": 0.6, "slow": 0.8, "medium": 1, "default": 1, "fast": 1.25, "x-fast": 1.6}
_PITCHES = {"x-low": -4, "low": -2, "medium": 0, "default": 0, "high": 2, "x-high": 4}
_VOLUMES = {"silent": SILENT, "x-soft": -12, "soft": -6, "medium": 0, "default": 0}
_VOLUMES |= {"loud": 3, "x-loud": 6}
_LEVELS = {"strong": 1.5, "moderate": 1.0, "none": 0.0, "reduced": -1.0}
_AMOUNT = re.compile(r"([+-]?)(\d{1,9}\.?\d{0,20}|\.\d{1,20})\s*(%|st|hz|db|)")


def styled(tag: str, attributes: Mapping[str, str], outer: Style) -> Style:
    """The style inside a tag."""
    given = {name: value.strip().lower() for name, value in attributes.items()}
    if tag == "emphasis":
        level = given.get("level") or "moderate"
        if level not in _LEVELS:
            raise TextError(f'"{level}" is no level of emphasis. Use {", ".join(_LEVELS)}.')
        return outer._replace(emphasis=_LEVELS[level])
    if tag != "prosody":
        return outer
    return outer._replace(
        rate=_rate(given["rate"]) if given.get("rate") else outer.rate,
        pitch=_pitch(given["pitch"], outer.pitch) if given.get("pitch") else outer.pitch,
        volume=_volume(given["volume"], outer.volume) if given.get("volume") else outer.volume,
    )


def changes(old: Style, new: Style, at: int) -> Iterator[Token]:
    """The tokens that turn one style into another at a place in the text."""
    for name, before, value in zip(Style._fields, old, new, strict=True):
        if value != before:
            yield Token("style", name, (at, at), value=value)


def _amount(value: str) -> tuple[bool, float, str | None]:
    """Whether a value has a sign, its number, and its unit. The unit is None if it is no number."""
    match = _AMOUNT.fullmatch(value)
    return (bool(match[1]), float(match[1] + match[2]), match[3]) if match else (False, 0.0, None)


def _rate(value: str) -> float:
    """Relative to the default, however deeply it is nested."""
    signed, number, unit = _amount(value)
    if value in _RATES:
        return float(_RATES[value])
    if unit not in ("%", ""):
        raise TextError(
            f'<prosody> cannot have the rate "{value}". Use {", ".join(_RATES)}, '
            "or a percentage such as 80% or +20%."
        )
    factor = number / (100 if unit else 1)
    is_change = signed or factor < MIN_RATE  # Azure writes "0%" and "10%" for changes.
    return min(max(factor + is_change, MIN_RATE), MAX_RATE)


def _pitch(value: str, outer: float) -> float:
    signed, number, unit = _amount(value)
    if value in _PITCHES:
        return float(_PITCHES[value])
    if unit == "st":
        pitch = outer + number
    elif unit == "%":
        pitch = outer + _semitones(1 + number / 100)
    elif unit in ("hz", ""):
        pitch = _semitones(number / _USUAL_HERTZ + (signed or not number) * 2 ** (outer / 12))
    else:
        raise TextError(
            f'<prosody> cannot have the pitch "{value}". '
            f"Use {', '.join(_PITCHES)}, or a change such as +2st, -10% or +20Hz."
        )
    return min(max(pitch, -MAX_PITCH), MAX_PITCH)


def _volume(value: str, outer: float) -> float:
    """Numbers without a unit are on the scale of SSML 1.0, where 100 is the usual."""
    signed, number, unit = _amount(value)
    if value in _VOLUMES:
        return float(_VOLUMES[value])
    if unit == "db":
        volume = outer + number if outer > SILENT else SILENT
    elif unit in ("%", ""):
        signed = signed or (unit == "%" and not number)
        volume = outer * signed + 20 * math.log10(max(signed + number / 100, 1e-9))
    else:
        raise TextError(
            f'<prosody> cannot have the volume "{value}". '
            f"Use {', '.join(_VOLUMES)}, or a change such as -6dB."
        )
    return min(max(volume, SILENT), MAX_VOLUME)


def _semitones(ratio: float) -> float:
    return 12 * math.log2(max(ratio, 1e-3))
