"""Mathematics as a teacher reads it, from LaTeX, MathML or Unicode."""
