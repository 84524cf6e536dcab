"""Facts, edges and their two clocks."""
