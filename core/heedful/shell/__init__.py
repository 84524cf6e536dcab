"""Where the pure core meets the ports: locks, retries, plugins and the clock."""
