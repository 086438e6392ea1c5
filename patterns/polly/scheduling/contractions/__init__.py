"""Schedules contractions: nests that fold several loops into each element, and reuse operands."""
