"""Builds the statements, domains and subscripts of a scop from a loop nest."""
