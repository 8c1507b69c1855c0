"""What a user can ask of prosody."""

from typing import NamedTuple


class ProsodySettings(NamedTuple):
    """The defaults change nothing, as in the paper."""

    rate: float = 1.0
    retime: float = 0.0
    """How far, from 0 to 1, to bring each unit to its predicted length."""
    expressive: bool = False
    """Whether pitch is corrected, emphasis is heard, pauses vary and the speaker breathes."""
    pitch: float = 0.0
    """Semitones."""
    gap: float | None = None
    """Seconds between sentences, if they are not to vary."""
    loudness: float | None = None
    """LUFS, or None for the level of the recordings."""
