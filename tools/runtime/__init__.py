"""Caches, loads and calls compiled code. It generates no IR."""
