"""The voice that ships with avtts."""
