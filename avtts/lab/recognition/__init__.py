"""Audiovisual word recognisers, which measure how much a mouth helps in noise."""
