"""Dense constants: their syntax, and their data as arrays and as dialect resources."""
