"""What the head, brows and eyes do in each frame, from the clock and the passage alone."""
