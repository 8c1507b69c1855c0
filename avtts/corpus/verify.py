"""Find the alignments whose words differ from their text."""

from collections.abc import Sequence

import numpy as np

from avtts.store.records import Alignment


def doubted(alignments: Sequence[Alignment]) -> dict[int, str]:
    """The reason to leave out each alignment that fits far worse than the corpus's others."""
    if not alignments:
        return {}
    fits = np.array(
        [np.average(a.scores[1:-1], weights=np.diff(a.bounds)[1:-1]) for a in alignments]
    )
    limit = 2.5 * np.median(fits)
    return {int(i): "its words differ from its text" for i in np.flatnonzero(fits < limit)}
