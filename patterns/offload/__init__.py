"""The host's side of kernel launches: where arrays are valid, and the calls of the driver."""
