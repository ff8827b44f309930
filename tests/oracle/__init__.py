"""Golden vectors from exact rational arithmetic, sharing no code with the library."""
