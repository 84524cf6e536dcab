"""Text and vector indexes."""
