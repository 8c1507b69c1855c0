"""From chosen units to samples and frames."""
