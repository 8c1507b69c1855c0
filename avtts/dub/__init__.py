"""Pictures for speech that already exists."""
