"""Dividing sentences into the breath groups that become passages, with the pauses between them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from avtts.prosody.breaths import breath_groups
from avtts.prosody.pauses import Margins, shared_pause
from avtts.render.passage import Chosen
from avtts.selection.exact_match import exact_match
from avtts.selection.inventory import Inventory
from avtts.selection.search import Selection, select
from avtts.selection.weights import Weights
from avtts.speak.settings import Settings
from avtts.store.media import Media
from avtts_frontend import Sentence


class BreathGroup(NamedTuple):
    """A sentence, or one breath of a long one."""

    sentence: Sentence
    exact: Selection | None
    """A recording of all of it."""
    margins: Margins
    ends_sentence: bool

    def choose(self, inventory: Inventory, weights: Weights) -> Chosen:
        selection = self.exact or select(inventory, self.sentence.phrases, weights)
        return Chosen(selection, self.margins, self.sentence.marks, self.ends_sentence)


def groups_of(
    sentences: Iterable[Sentence],
    media: Media,
    inventory: Inventory,
    settings: Settings,
    lead: float,
) -> Iterator[BreathGroup]:
    """The first has `lead` seconds of silence before it."""
    for sentence in sentences:
        exact = exact_match(media, inventory, sentence.phrases)
        groups = [sentence] if exact else list(breath_groups(sentence))
        for group in groups:
            before, (after, lead) = lead, shared_pause(group, settings.prosody)
            breathes = not group.ends_text and group.phrases[-1].pause is None
            margins = Margins(max(before, group.pause_before), after, breathes)
            yield BreathGroup(group, exact, margins, group is groups[-1])
