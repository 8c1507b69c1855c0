"""Choosing units: targets, costs and the Viterbi search."""
