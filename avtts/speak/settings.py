"""The speaking options, checked, with their files read."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Unpack, get_args

from avtts.errors import AvttsError
from avtts.prosody.settings import ProsodySettings
from avtts.render.sound import RenderSettings
from avtts.scene.settings import SceneSettings, scene_settings
from avtts.selection.weights import Weights, changed_weights, preset_weights
from avtts.speak.faces import ChosenFace, ChosenPhoto, choose_face
from avtts.speak.options import OPTIONS, FilePath, HeadChoice, Options
from avtts_frontend import Lexicon, read_text

USUAL_LUFS, QUIETEST, LOUDEST = -16.0, -40, -14


@dataclass(frozen=True)
class Settings:
    weights: Weights
    prosody: ProsodySettings
    render: RenderSettings
    lexicon: Lexicon | None
    exclude: frozenset[str]
    approximate: bool
    face: ChosenFace | None
    """None for the voice's own."""
    moving_head: bool
    scene: SceneSettings
    skip: bool = False
    """Whether a word that cannot be said is passed over, and a text may have nothing to say."""


def make_settings(**options: Unpack[Options]) -> Settings:
    given = _completed(options)
    weights = _weights(given["weights"], preset_weights(given["preset"], given["method"]))
    exclude = given["exclude"] or ()
    return Settings(
        weights=weights,
        prosody=ProsodySettings(
            rate=given["rate"],
            retime=weights.retime,
            expressive=given["method"] != "paper",
            pitch=given["pitch"],
            gap=given["gap"],
            loudness=_loudness(given["loudness"], given["method"]),
        ),
        render=RenderSettings(weights.clarify, clean=given["method"] != "paper"),
        lexicon=_lexicon(given["lexicon"]),
        exclude=frozenset([exclude] if isinstance(exclude, str) else exclude),
        approximate=given["approximate"],
        face=_face(given["face"]),
        moving_head=_moves(given["head"], given["method"]),
        scene=scene_settings(*(given[name] for name in SceneSettings._fields)),
    )


def _completed(options: Mapping[str, Any]) -> dict[str, Any]:
    """Every option's value, within its limits."""
    for name, value in options.items():
        if name not in OPTIONS:
            raise TypeError(f"unknown option {name!r}: use {', '.join(OPTIONS)}")
        if (
            value is not None
            and (limits := OPTIONS[name].limits)
            and not limits[0] <= value <= limits[1]
        ):
            raise AvttsError(
                f"A {name} of {value} is out of range. Give one from {limits[0]} to {limits[1]}."
            )
    return {name: options.get(name, option.default) for name, option in OPTIONS.items()}


def _loudness(given: float | str | None, method: str) -> float | None:
    if given is None:
        return None if method == "paper" else USUAL_LUFS
    if given == "keep":
        return None
    with suppress(ValueError):
        if QUIETEST <= float(given) <= LOUDEST:
            return float(given)
    raise AvttsError(
        f"A loudness of {given} is out of range. Give LUFS from {QUIETEST} to {LOUDEST}, or keep."
    )


def _weights(given: FilePath | Mapping[str, float] | Weights | None, preset: Weights) -> Weights:
    if given is None or isinstance(given, Weights):
        return given or preset
    if isinstance(given, Mapping):
        return changed_weights(preset, given, "weights")
    example = 'Write it as {"join_pitch": 2.0}.'
    try:
        changes = json.loads(read_text(Path(given)))
    except (json.JSONDecodeError, RecursionError) as error:
        raise AvttsError(f"{given} is not JSON ({error}). {example}") from None
    if not isinstance(changes, dict):
        raise AvttsError(f"{given} does not give weights by name. {example}")
    return changed_weights(preset, changes, given)


def _face(given: FilePath | bytes | ChosenFace | None) -> ChosenFace | None:
    if given is None or isinstance(given, ChosenFace):
        return given
    if isinstance(given, bytes):
        return ChosenPhoto.read(given)
    if not isinstance(given, str | PathLike):
        raise AvttsError(
            f"The face cannot be of type {type(given).__name__}. Give the name of a photo or a "
            "voice, or the bytes of a photo's file. Save an image or an array as a PNG first."
        )
    return choose_face(Path(given))


def _moves(head: str | None, method: str) -> bool:
    if head not in (None, *get_args(HeadChoice)):
        raise AvttsError(f"The head cannot be {head!r}. Give moving or still.")
    return head == "moving" if head else method != "paper"


def _lexicon(given: FilePath | Mapping[str, str] | Lexicon | None) -> Lexicon | None:
    if given is None or isinstance(given, Lexicon):
        return given
    return Lexicon.of(given) if isinstance(given, Mapping) else Lexicon.load(Path(given))
