"""Facts about a launch's arithmetic, and the GPU's peaks for it."""
