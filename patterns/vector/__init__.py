"""Rewrites of the `vector` dialect."""
