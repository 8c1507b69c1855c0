"""``python -m avtts``."""

from avtts.cli import main

if __name__ == "__main__":
    main()
