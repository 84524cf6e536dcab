"""A second text index, on whoosh."""
