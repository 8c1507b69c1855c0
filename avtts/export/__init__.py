"""Marks, subtitles and the page that explains a sentence."""
