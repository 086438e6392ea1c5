"""Inputs and reference results for the GenX and shuffle benchmarks."""
