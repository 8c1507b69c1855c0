"""How fast speech is, and how long it runs between joins."""

from collections.abc import Sequence
from typing import NamedTuple

from avtts.lab.evaluation.joins import find_joins
from avtts.lab.evaluation.takes import Spoken
from avtts.speak.speech import Speech
from avtts_frontend.phones import SILENCE


class Timing(NamedTuple):
    rate: float
    """Words a minute, from each sentence's first word to its last."""
    articulation_rate: float
    """The same without pauses."""
    unit_demiphones: float
    unit_seconds: float
    """The mean stretch of speech that has neither a join nor a pause in it."""


def measure_timing(spoken: Sequence[Spoken]) -> Timing:
    words = sum(len(one.words) for one in spoken)
    whole = sum(one.words[-1].end - one.words[0].start for one in spoken)
    phones = [phone for one in spoken for phone in one.phones if phone.phone != SILENCE]
    seconds = sum(phone.end - phone.start for phone in phones)
    units = sum(map(_unit_count, spoken))
    return Timing(
        60 * words / whole, 60 * words / seconds, 2 * len(phones) / units, seconds / units
    )


def _unit_count(spoken: Spoken) -> int:
    silent = [phone.phone == SILENCE for phone in spoken.phones]
    runs = sum(silent[n - 1] and not silent[n] for n in range(1, len(silent)))
    if not isinstance(spoken, Speech):
        return runs
    return runs + sum(int(find_joins(part).places.all(axis=1).sum()) for part in spoken.passages)
