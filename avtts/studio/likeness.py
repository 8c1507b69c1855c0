"""Whether a clip shows the same person as a speaker's other clips, by a build's measure."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np

from avtts.analysis.identity import LEAST_LIKENESS, likeness_vector
from avtts.analysis.pose import follow
from avtts.errors import UnusableRecording
from avtts.media.decode_pictures import read_frames
from avtts.studio.checks import Check

COMPARED = 6
"""Clips, spread from the first to the latest."""
SECONDS, EVERY = 2.0, 12
"""A face is taken from the start of a clip, in one frame of so many."""

_STRANGER = Check(
    "person",
    "failed",
    "This does not look like the person who recorded this voice. Someone else needs a new name. "
    "If it is you, the same seat, light and glasses as before give the best voice.",
)


def check_person(clip: Path, others: Sequence[Path]) -> Check | None:
    """A failed check if the face in `clip` is like none in `others`, nor like their mean."""
    places = np.linspace(0, len(others) - 1, min(len(others), COMPARED)).round().astype(int)
    known = [face for place in places if (face := _face(others[place])) is not None]
    if not known or (face := _face(clip)) is None:
        return None
    likeness = np.array([*known, _unit(np.mean(known, axis=0))]) @ face
    return _STRANGER if likeness.max() < LEAST_LIKENESS else None


def _face(clip: Path) -> np.ndarray | None:
    facts = clip.stat()
    return _measured(clip, facts.st_size, facts.st_mtime_ns)


@lru_cache(maxsize=256)
def _measured(clip: Path, size: int, modified: int) -> np.ndarray | None:
    """A unit vector, or None if no face is seen. The size and the time only key the cache."""
    with suppress(UnusableRecording):
        frames = islice(read_frames(clip, 0, SECONDS), 0, None, EVERY)
        sightings = (sighting for frame in frames for sighting in follow([frame]))
        if vectors := [likeness_vector(s) for s in sightings if s.points is not None]:
            return _unit(np.mean(vectors, axis=0))
    return None


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) + 1e-6)
