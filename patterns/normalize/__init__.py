"""Normalises other loop forms into those that the optimiser accepts."""
