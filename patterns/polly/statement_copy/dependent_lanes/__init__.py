"""Copies the statements whose lanes depend on each other, by their `CarriedPlan`."""
