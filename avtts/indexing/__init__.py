"""Making the index of a voice from its media alone."""
