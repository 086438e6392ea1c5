"""Rewrites of the `genx` dialect."""
