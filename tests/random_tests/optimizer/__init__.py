"""Random loop nests for `vd-optimize`, with a count of the transformations that they reach."""
