"""Reads the settings, and finds the plugins that they name."""
