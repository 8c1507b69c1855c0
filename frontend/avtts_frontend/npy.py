"""Reading NumPy's files from several threads."""

from threading import Lock

HEADER_LOCK = Lock()
"""NumPy parses a header with `ast`, which in some releases of Python fails on two threads."""
