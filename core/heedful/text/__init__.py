"""How text is cut into words and names."""
