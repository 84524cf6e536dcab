"""A vector index on hnswlib."""
