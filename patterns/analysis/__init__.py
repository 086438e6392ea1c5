"""Analyses of SSA values that several stages share."""
