"""The account of what a build keeps and what it leaves out."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Self

from avtts.building.words import Take
from avtts.corpus.find import NO_RECORDING
from avtts.corpus.records import CORRECT_THEM, Stretch, describe_span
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
    """The takes of a corpus, each with the stretches that are still in, and why others are not."""

    takes: Sequence[Take]
    unpaired: Sequence[LeftOut]
    """What never became a take, for want of sound or of words."""

    @property
    def kept(self) -> list[tuple[Take, Stretch]]:
        return [(take, stretch) for take in self.takes for stretch in take.stretches]

    @property
    def left_out(self) -> list[LeftOut]:
        found = [LeftOut(t.recording.name, reason) for t in self.takes for reason in t.reasons]
        return sorted([*self.unpaired, *found], key=lambda part: part.name)

    def without(self, reasons: Mapping[int, str]) -> Self:
        """Leave out some of `kept`, by place. Stop if most of the corpus is then unusable."""
        takes, first = [], 0
        for take in self.takes:
            placed = list(enumerate(take.stretches, first))
            first += len(placed)
            whole = len(placed) == 1 and not take.reasons
            lost = (
                reasons[place] if whole else f"{describe_span(s.start, s.end)}: {reasons[place]}"
                for place, s in placed
                if place in reasons
            )
            stretches = tuple(stretch for place, stretch in placed if place not in reasons)
            takes.append(replace(take, stretches=stretches, reasons=(*take.reasons, *lost)))
        corpus_filter = replace(self, takes=takes)
        if corpus_filter._usable_share() < 0.5:
            raise AvttsError(
                "Most of the corpus is unusable, so no voice was made.\n"
                f"{list_reasons(corpus_filter.left_out)}\n{CORRECT_THEM}"
            )
        return corpus_filter

    def _usable_share(self) -> float:
        durations = [take.duration for take in self.takes if take.duration]
        unmeasured = min(median(durations or [1.0]), UNMEASURED_SECONDS)
        # A list may well name more than was recorded.
        usable, total = 0.0, unmeasured * sum(p.reason != NO_RECORDING for p in self.unpaired)
        for take in self.takes:
            duration = take.duration or unmeasured
            kept = sum(stretch.end - stretch.start for stretch in take.stretches)
            usable += min(duration, kept / SPEECH_SHARE) if take.reasons else duration * bool(kept)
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
