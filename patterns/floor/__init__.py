"""Prepares the loops that no schedule replaces, so that LLVM optimises them as it would C's."""

FLOOR_ONLY = "vd.floor"
"""A unit attribute on a module: `vd-optimize` then leaves every loop to LLVM."""
