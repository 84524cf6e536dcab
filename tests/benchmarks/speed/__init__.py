"""Speed and size beside plugmem."""
