"""Give yes/no questions a final rise. Left to itself, Kokoro lets most of them fall."""

import numpy as np

RISE = "↗"
"""Ends the symbols of a sentence that should rise. The model never sees it."""
LOW, HIGH = -1.0, 7.0
"""Where the rise starts and ends, in semitones from the sentence's median pitch."""
LEAD_IN = 8
"""Frames over which the model's own contour gives way."""
EARLY = 5
"""Frames by which the rise is brought forward, so that it is done before the voice fades."""
LOWEST_VOICED = 50
"""Hz. The model marks frames without voicing by a pitch near zero."""


def with_rise(pitch: np.ndarray, symbols: str, starts: np.ndarray) -> np.ndarray:
    """A contour in Hz that rises from the last stressed vowel. `starts` has each symbol's frame."""
    voiced = pitch > LOWEST_VOICED
    end = min(np.flatnonzero(voiced)[-1], starts[-1]) - EARLY
    accent = min(starts[max(symbols.rfind("ˈ"), 0)] - EARLY, end - LEAD_IN)
    frames = np.arange(len(pitch))
    rise = np.median(pitch[voiced]) * 2 ** (np.interp(frames, [accent, end], [LOW, HIGH]) / 12)
    share = voiced * np.interp(frames, [accent - LEAD_IN, accent], [0, 1])
    return (pitch + share * (rise - pitch)).astype(np.float32)
