"""Stimuli for perception experiments: the McGurk illusion and the ventriloquist effect."""
