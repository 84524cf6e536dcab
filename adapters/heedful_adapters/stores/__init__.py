"""Stores. A plugin module loads its driver only when its scheme is used."""
