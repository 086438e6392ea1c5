"""Holds the record of hardware numbers for each CPU family."""
