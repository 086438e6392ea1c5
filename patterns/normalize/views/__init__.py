"""Folds views of a memref into the subscripts and sizes of their source."""

from . import accesses, sizes

RULES = accesses.RULES + sizes.RULES
