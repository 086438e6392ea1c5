"""Measures the error of the compiled math functions against independent references."""
