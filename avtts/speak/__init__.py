"""Voices, and the speech that they make."""
