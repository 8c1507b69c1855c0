"""Decoding and encoding of sound and pictures. The only package that imports PyAV."""
