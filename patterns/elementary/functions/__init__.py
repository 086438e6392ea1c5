"""The definitions of the elementary functions, as Python over symbolic values."""
