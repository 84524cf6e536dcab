"""The learned fusion: one weighted sum of features, some of which compare words by meaning."""
