"""Estimates the cycles of a candidate schedule."""
