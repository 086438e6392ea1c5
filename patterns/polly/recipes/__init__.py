"""Classifies each vector access once, as a recipe that both prices it and emits it."""
