"""Facts about a launch's memory traffic and cache hit rates."""
