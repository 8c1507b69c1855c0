"""Finding, checking, splitting and aligning recordings."""
