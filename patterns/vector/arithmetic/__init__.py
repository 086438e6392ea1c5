"""Term rules that remove shuffles next to arithmetic and casts."""
