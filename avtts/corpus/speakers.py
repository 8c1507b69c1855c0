"""Keep a voice to one speaker, where a corpus's lists say who speaks."""

from collections import Counter

from avtts.corpus.folder import key_of
from avtts.corpus.records import Corpus
from avtts.errors import AvttsError

NAMED_SPEAKERS = 8


def of_one_speaker(corpus: Corpus, chosen: str | None) -> Corpus:
    """The `chosen` speaker's part of a corpus. With no choice, all, unless there are several."""
    spellings = {key_of(who): who for who in corpus.speakers.values()}
    counts = Counter(spellings[key_of(who)] for who in corpus.speakers.values())
    if chosen is None and len(counts) > 1:
        raise AvttsError(
            "A voice has one speaker, but the list of texts seems to name several: "
            f"{_listing(counts)}. Choose one with --speaker. If those labels are not speakers, "
            "delete their column."
        )
    if chosen is None:
        return corpus
    theirs = {name for name, who in corpus.speakers.items() if key_of(who) == key_of(chosen)}
    if not theirs:
        remedy = f"Choose from {_listing(counts)}" if counts else "Leave out --speaker"
        raise AvttsError(f"No list gives a recording to the speaker {chosen!r}. {remedy}.")
    return Corpus(
        tuple(recording for recording in corpus.recordings if recording.name in theirs),
        tuple(part for part in corpus.faulty if part.name in theirs),
    )


def _listing(counts: Counter[str]) -> str:
    """The speakers with most recordings, and how many each has."""
    named = ", ".join(f"{name!r} ({count})" for name, count in counts.most_common(NAMED_SPEAKERS))
    others = len(counts) - NAMED_SPEAKERS
    return f"{named} and {others} more" if others > 0 else named
