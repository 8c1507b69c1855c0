"""The account of what a build keeps and what it leaves out."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Self

from avtts.building.words import AlignedRecording
from avtts.corpus.records import CORRECT_THEM, Segment, count_recorded, describe_span
from avtts.errors import AvttsError
from avtts.store.records import LeftOut

SPEECH_SHARE = 0.5
"""A long take counts as all used if this share of it is kept: the rest is pauses and retakes."""
UNMEASURED_SECONDS = 10.0
"""The most that a recording counts for if its length is not known."""
LISTED_REASONS = 8
_PARTICULARS = re.compile(r'"[^"]*"|[\d\W]')


@dataclass(frozen=True)
class CorpusFilter:
    """The segments of each recording that are still in, and why the others are not."""

    sources: Sequence[AlignedRecording]
    unpaired: Sequence[LeftOut]
    """What was never aligned, for want of sound or of words."""

    @property
    def kept(self) -> list[tuple[AlignedRecording, Segment]]:
        return [(source, segment) for source in self.sources for segment in source.segments]

    @property
    def left_out(self) -> list[LeftOut]:
        found = [LeftOut(s.recording.name, why) for s in self.sources for why in s.reasons]
        return sorted([*self.unpaired, *found], key=lambda part: part.name)

    def without(self, reasons: Mapping[int, str]) -> Self:
        """Leave out some of `kept`, by place. Stop if most of the corpus is then unusable."""
        sources, first = [], 0
        for source in self.sources:
            placed = list(enumerate(source.segments, first))
            first += len(placed)
            whole = len(placed) == 1 and not source.reasons
            lost = (
                reasons[place] if whole else f"{describe_span(s.start, s.end)}: {reasons[place]}"
                for place, s in placed
                if place in reasons
            )
            segments = tuple(segment for place, segment in placed if place not in reasons)
            sources.append(replace(source, segments=segments, reasons=(*source.reasons, *lost)))
        rest = replace(self, sources=sources)
        if rest._usable_share() < 0.5:
            raise AvttsError(
                "Most of the corpus is unusable, so no voice was made.\n"
                f"{list_reasons(rest.left_out)}\n{CORRECT_THEM}"
            )
        return rest

    def _usable_share(self) -> float:
        durations = [source.duration for source in self.sources if source.duration]
        unmeasured = min(median(durations or [1.0]), UNMEASURED_SECONDS)
        usable, total = 0.0, unmeasured * count_recorded(self.unpaired)
        for source in self.sources:
            duration = source.duration or unmeasured
            kept = sum(segment.end - segment.start for segment in source.segments)
            used = min(duration, kept / SPEECH_SHARE)
            usable += used if source.reasons else duration * bool(kept)
            total += duration
        return usable / total if total else 0.0


def list_reasons(left_out: Sequence[LeftOut]) -> str:
    """A line for each of a few parts, or else for each of the commonest kinds of reason."""
    if len(left_out) <= LISTED_REASONS:
        return "\n".join(f"  {part.name}: {part.reason}" for part in left_out)
    examples: dict[str, LeftOut] = {}
    counts: Counter[str] = Counter()
    for part in left_out:
        kind = _PARTICULARS.sub("", part.reason.replace(part.name.rpartition("/")[2] + ".", ""))
        examples.setdefault(kind, part)
        counts[kind] += 1
    lines = [
        f"  {examples[kind].name}: {examples[kind].reason}"
        + (f" (and {count - 1} more like it)" if count > 1 else "")
        for kind, count in counts.most_common(LISTED_REASONS)
    ]
    if others := sum(count for _, count in counts.most_common()[LISTED_REASONS:]):
        lines.append(f"  and {others} for other reasons")
    return "\n".join(lines)
