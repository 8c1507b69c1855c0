"""Find the alignments whose words differ from their text."""

from collections.abc import Sequence

import numpy as np

from avtts.store.records import Alignment

WRONG_WORDS = "its words differ from its text"


def misfit(a: Alignment) -> str | None:
    d = np.diff(a.bounds)
    m = np.array(a.phones) != "SIL"
    return WRONG_WORDS if np.average(a.scores[m], weights=d[m]) < -3.8 else None


def doubted(alignments: Sequence[Alignment]) -> dict[int, str]:
    """The reason to leave out each alignment that fits far worse than the corpus's others."""
    return {i: r for i, a in enumerate(alignments) if (r := misfit(a))}
