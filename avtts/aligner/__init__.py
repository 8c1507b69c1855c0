"""Forced alignment: when each word and phone of a text is said, in 16 kHz sound.

`align` takes a short sound. Cut a long one first, with `find_portions` or `divide_text`.
Words can be fitted to a sound that does not say them: the checks and `doubted` find that.
"""

from avtts.aligner.forced import LONGEST_PASS, align, check_length
from avtts.aligner.portions import MARGIN, Portion, divide_text, find_portions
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
__all__ += ["divide_text", "find_portions", "suspect_word"]
