"""Gives equivalent statement bodies one form, which reduction matching and the cost model read."""
