"""Classifies the values that a statement carries from one iteration to the next."""
