"""Derives the coefficients of the elementary functions by minimax fits."""
