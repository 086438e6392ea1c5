"""Transformations of the IR: the rule engine, the rewrites of each dialect, and lowering."""
