"""The small functions on which a rule is checked."""
