"""Speed and size beside plugmem and the Python peers."""
