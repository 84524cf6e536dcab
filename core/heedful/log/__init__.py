"""The log's events, their encoding, and the snapshot format."""
