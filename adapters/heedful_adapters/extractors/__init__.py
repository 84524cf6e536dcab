"""Extractors, which find the statements in a conversation."""
