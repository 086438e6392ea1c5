"""Times several plans of a function on copies of its arguments, and keeps the fastest."""
