"""One person under many names: what is held on them, erasing it, and opting out."""
