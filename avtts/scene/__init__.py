"""From a face to the output frame."""
