"""The elementary functions, written once over abstract values."""
