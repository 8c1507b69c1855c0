"""Bayesian models of audiovisual perception, fitted to the trials of an experiment."""
