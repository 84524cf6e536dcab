"""Checks, erases, dumps, loads and copies stored memories."""
