"""Gives scalars and loop counters one form, whichever way the source spells them."""
