"""Scoring a voice on held-out sentences, beside its natural recordings."""
