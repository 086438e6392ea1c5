"""Times the math functions, and loops that call them, beside libmvec and SLEEF."""
