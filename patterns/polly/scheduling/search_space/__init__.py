"""Defines the bands, kernels and statement features that the search enumerates."""
