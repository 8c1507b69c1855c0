"""The five groups of samples of Mattheyses, Latacz and Verhelst (2009), section 4."""
