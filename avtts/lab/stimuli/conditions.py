"""The conditions of a McGurk experiment, after Lindborg and Andersen (2021)."""

import math
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from avtts.errors import AvttsError
from avtts.lab.stimuli.folder import check_size, check_values, plain
from avtts.lab.stimuli.syllables import parts

NO_NOISE = -math.inf
NOISE_RANGE = 40
"""Decibels, either way."""
LONGEST_ASYNCHRONY = 2000
"""Milliseconds, either way."""


class Condition(NamedTuple):
    """A modality that is absent has no syllable, and its noise means nothing."""

    auditory: str | None
    visual: str | None
    auditory_noise: float = NO_NOISE
    visual_noise: float = NO_NOISE
    asynchrony: float = 0

    def cells(self) -> dict[str, object]:
        return self._asdict() | {
            "auditory_noise": self.auditory and label(self.auditory_noise),
            "visual_noise": self.visual and label(self.visual_noise),
            "asynchrony": plain(self.asynchrony),
        }

    def name(self) -> str:
        heard = self.auditory and f"hear-{self.auditory}_{label(self.auditory_noise)}"
        seen = self.visual and f"see-{self.visual}_{label(self.visual_noise)}"
        timing = heard and seen and f"{plain(self.asynchrony)}ms"
        return "_".join(filter(None, (heard, seen, timing)))


def label(level: float) -> float | str:
    return "none" if level == NO_NOISE else plain(level)


@dataclass(frozen=True)
class Design:
    pairs: tuple[tuple[str, str], ...] = (("ba", "ga"),)
    """The syllable that is heard and the one that is seen, in each incongruent pairing."""
    auditory_noise: tuple[float, ...] = (3, 9, 15)
    """Decibels of noise over speech."""
    visual_noise: tuple[float, ...] = (-6, 3, 12)
    asynchronies: tuple[float, ...] = (0, 500)
    """Milliseconds by which the sound leads."""
    repetitions: int = 25

    def __post_init__(self) -> None:
        for syllable in self.syllables:
            parts(syllable)
        for option, levels in ("auditory", self.auditory_noise), ("visual", self.visual_noise):
            if levels != (NO_NOISE,):
                noisy = [level for level in levels if level != NO_NOISE]
                check_values(f"--{option}-noise", noisy, -NOISE_RANGE, NOISE_RANGE)
        check_values("--asynchrony", self.asynchronies, -LONGEST_ASYNCHRONY, LONGEST_ASYNCHRONY)
        if not self.pairs or any(heard == seen for heard, seen in self.pairs):
            raise AvttsError("Each --pair needs two different syllables, such as ba:ga.")
        check_size(len(self.conditions()), self.repetitions)

    @property
    def syllables(self) -> list[str]:
        return list(dict.fromkeys(syllable for pair in self.pairs for syllable in pair))

    def conditions(self) -> list[Condition]:
        """Each syllable alone at each level; then each pairing, with one modality at its best."""
        syllables, heard, seen = self.syllables, self.auditory_noise, self.visual_noise
        pairings = [*zip(syllables, syllables, strict=True), *self.pairs]
        noises = [*product([min(heard)], seen), *product(heard, [min(seen)])]
        conditions = [
            *(Condition(syllable, None, level) for syllable, level in product(syllables, heard)),
            *(Condition(None, s, visual_noise=level) for s, level in product(syllables, seen)),
            *(
                Condition(*pairing, *noise, asynchrony)
                for pairing, noise, asynchrony in product(pairings, noises, self.asynchronies)
            ),
        ]
        return list(dict.fromkeys(conditions))
