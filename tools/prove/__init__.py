"""Checks that rules preserve semantics."""
