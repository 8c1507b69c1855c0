"""Causal inference in the ventriloquist effect, after Mazzi, Ferrari and others (2025)."""
