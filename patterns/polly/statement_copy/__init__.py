"""Expands statement copies into scalar and vector ops."""
