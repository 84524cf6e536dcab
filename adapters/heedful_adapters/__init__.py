"""The stores, indexes and embedders that ship with heedful, each one a plugin."""
