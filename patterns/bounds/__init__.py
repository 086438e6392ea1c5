"""Computes the sizes for which a function's accesses are in bounds."""

from .access_ranges import AccessRangeAnalysis, Size
from .condition import Bounds
from .size_selection import choose_sizes

__all__ = ["AccessRangeAnalysis", "Bounds", "Size", "choose_sizes"]
