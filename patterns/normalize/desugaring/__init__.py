"""Rewrites the types and ops that no later stage knows in terms of those that every stage does."""
