"""The voice format on disk."""
