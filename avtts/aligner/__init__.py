"""Forced alignment: when each word and phone of a text is said, in 16 kHz sound.

`align` takes a short sound. Cut a long one first, with `find_portions` or `divide_text`.
If it keeps to its text, `align_opening` on each of its `sounding_stretches` is twice as quick.
Words can be fitted to a sound that does not say them: the checks and `doubted` find that.
"""

from avtts.aligner.forced import LONGEST_PASS, MOST_WORDS, align, align_opening, check_length
from avtts.aligner.portions import MARGIN, Division, Portion, divide_text, find_portions
from avtts.aligner.script import entries_of, phrases_of
from avtts.aligner.stretches import sounding_stretches
from avtts.aligner.verify import (
    WrongWords,
    check_all_said,
    check_each_word,
    check_fit,
    doubted,
    suspect_word,
)
from avtts.analysis.levels import SAMPLE_RATE

__all__ = ["LONGEST_PASS", "MARGIN", "SAMPLE_RATE", "Portion", "WrongWords", "align", "doubted"]
__all__ += ["check_all_said", "check_each_word", "check_fit", "check_length"]
__all__ += ["MOST_WORDS", "Division", "divide_text", "find_portions", "suspect_word"]
__all__ += ["align_opening", "entries_of", "phrases_of", "sounding_stretches"]
