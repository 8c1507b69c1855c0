"""Make the corpus of the default voice: a synthetic speaker and an animated portrait."""
