"""Measurements of sound and faces, made when a voice is built."""
