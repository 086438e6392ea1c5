"""Vectorises loops with an early exit, by skipping the iterations that only count."""
