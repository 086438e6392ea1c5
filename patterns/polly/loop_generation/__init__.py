"""Generates the loops and the run-time check of a scheduled scop."""
