"""From a corpus to a voice."""
