"""Where speech goes: files, or a stream of bytes."""
