"""Keep a voice to one person, by the faces of its utterances or else by their pitch."""

from collections.abc import Container, Sequence

import numpy as np

from avtts.analysis.speakers import low_and_high_speakers, usual_pitch
from avtts.building.cache import Cache
from avtts.building.corrections import describe_places
from avtts.building.signals import Utterance
from avtts.errors import AvttsError

STRANGER = "it shows another person (if it does not, build with --same-person)"


def find_strangers(
    utterances: Sequence[Utterance], unseen: Container[int], cache: Cache
) -> dict[int, str]:
    """A reason to leave out each utterance with another face than most, by its place."""
    from avtts.analysis.identity import strangers

    seen = [place for place in range(len(utterances)) if place not in unseen]
    faces = [cache.load(utterances[n].key("mouth"), "identity")["identity"] for n in seen]
    return {seen[number]: STRANGER for number in strangers(faces)}


def check_one_speaker(utterances: Sequence[Utterance], cache: Cache) -> None:
    """Stop if the pitch shows two speakers. Nothing says which of them is wanted."""

    def pitch(utterance: Utterance) -> float:
        sound = cache.load(utterance.key("sound"), "pitch_marks", "voiced")
        return usual_pitch(sound["pitch_marks"], sound["voiced"], utterance.format.sample_rate)

    def describe(places: np.ndarray) -> str:
        where = describe_places([utterances[place].source.recording.name for place in places])
        return f"one at about {np.median(pitches[places]):.0f} Hz in {where}"

    pitches = np.array(list(map(pitch, utterances)))
    if speakers := low_and_high_speakers(pitches):
        raise AvttsError(
            "A voice has one speaker, but the recordings seem to have two: "
            f"{', and '.join(map(describe, speakers))}. Give each a corpus of their own. "
            "If they are one person, build with --same-person."
        )
