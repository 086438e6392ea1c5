"""Brings the body of a called function into the form in which a loop can inline it."""
