"""Tools for research: evaluation, test sets, studies, stimuli and models."""
