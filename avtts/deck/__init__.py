"""Slide decks, read into pictures and notes. A deck is untrusted: see `limits`."""
