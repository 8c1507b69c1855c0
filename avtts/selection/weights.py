"""The weights of the costs. `weights.json` holds them, and the factors of presets and methods."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from avtts.errors import AvttsError

Preset = Literal["balanced", "best-video", "best-audio"]
Method = Literal["learned", "paper"]

MAX_WEIGHT = 1000
SHARES = ("retime", "clarify")
"""Settings of rendering, from 0 to 1, which selection ignores."""


class Weights(NamedTuple):
    # Symbolic target costs, per demiphone.
    near_phone: float
    far_phone: float
    second_phones: float
    stress: float
    syllable_position: float
    word_position: float
    phrase_position: float
    part_of_speech: float
    phrase_type: float
    # Join costs.
    join_energy: float
    join_spectrum: float
    join_pitch: float
    join_landmarks: float
    join_teeth: float
    join_opening: float
    join_pca: float
    # The paper has none of the rest. First, distances from the learned targets.
    duration: float = 0
    pitch: float = 0
    energy: float = 0
    voicing: float = 0
    spectrum: float = 0
    transition: float = 0
    mouth: float = 0
    context: float = 0
    accent: float = 0
    # How much longer, and how much more distinct, than predicted the targets are.
    unhurried: float = 0
    contrast: float = 0
    # How far to bring units to their predicted length, and to a clear envelope.
    retime: float = 0
    clarify: float = 0
    # Penalties.
    outlier: float = 0
    unclear: float = 0
    lips: float = 0
    # Where and how a join is made.
    join_contour: float = 0
    join_trend: float = 0
    join_loudness: float = 0
    join_motion: float = 0
    join: float = 0
    join_between_phones: float = 0
    join_in_vowel: float = 0
    join_in_glide: float = 0
    join_roughness: float = 0


@cache
def preset_weights(preset: Preset = "balanced", method: Method = "learned") -> Weights:
    for what, given, known in (("preset", preset, Preset), ("method", method, Method)):
        if given not in get_args(known):
            raise AvttsError(f"There is no {what} {given!r}. Use {' or '.join(get_args(known))}.")
    tables = json.loads(Path(__file__).with_name("weights.json").read_bytes())
    values = tables.pop("balanced")
    for factors in (tables.get(preset, {}), tables.get(method, {})):
        values |= {name: values[name] * factor for name, factor in factors.items()}
    return Weights(**values)._replace(**(Weights._field_defaults if method == "paper" else {}))


def changed_weights(base: Weights, changes: Mapping[str, float], source: object) -> Weights:
    """`base` with the numbers that a user gave by name. Errors begin with their `source`."""
    for name, value in changes.items():
        if name not in Weights._fields:
            known = ", ".join(Weights._fields)
            raise AvttsError(f"{source}: there is no weight {name!r}. The weights are: {known}.")
        most = 1 if name in SHARES else MAX_WEIGHT
        if type(value) not in (int, float) or not 0 <= value <= most:
            raise AvttsError(f"{source}: {name} is {value!r}. Give a number from 0 to {most}.")
    return base._replace(**changes)
