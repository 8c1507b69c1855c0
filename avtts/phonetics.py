"""Phonetic classes as arrays, indexed by a phone's number."""

import numpy as np

from avtts_frontend.phones import ARTICULATION, PHONE_NUMBERS, SILENCE

PAUSE = PHONE_NUMBERS[SILENCE]
MANNER = np.array([articulation.manner for articulation in ARTICULATION.values()])
PLACE = np.array([articulation.place for articulation in ARTICULATION.values()])
VOICED = np.array([articulation.voiced for articulation in ARTICULATION.values()])
VOCALIC = np.isin(MANNER, ["vowel", "diphthong"])
SONORANT = VOCALIC | np.isin(MANNER, ["glide", "liquid", "nasal"])
BILABIAL = PLACE == "bilabial"
CLOSING = ("stop", "affricate")
"""The manners that start with a silent closure."""
BROAD_CLASS = np.select([MANNER == "pause", VOCALIC, SONORANT], [0, 1, 2], 3)
"""Pause, vowel, other sonorant or obstruent."""
