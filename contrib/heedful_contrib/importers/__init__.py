"""Reading what other programs and people have written."""
