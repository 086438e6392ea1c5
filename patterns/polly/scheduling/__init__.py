"""Searches for the cheapest legal schedule of a scop."""
