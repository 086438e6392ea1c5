"""Random programs over every op and element type of the lowering, with an exact model of each."""
