"""What `avtts inspect` shows of a voice."""
