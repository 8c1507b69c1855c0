"""Studies in the browser: their design, the store of answers, and the analysis of ratings."""
