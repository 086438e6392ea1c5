"""The generators of random programs, each aimed at some transformations."""
