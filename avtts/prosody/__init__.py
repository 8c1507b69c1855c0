"""The lengths, pitch and pauses that a selection is to be given."""
