"""Models a scop as sets and expressions, with its dependences and the legality check."""
