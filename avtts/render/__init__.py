"""From a selection and its prosody to a timeline and its samples."""
