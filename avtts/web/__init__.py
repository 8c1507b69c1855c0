"""Local servers and their pages. These need the `serve` extra."""
