"""The recipes that emit each op of a random program."""
