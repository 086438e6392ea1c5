"""Arithmetic on 8-bit intensities."""
