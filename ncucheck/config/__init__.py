"""A run's settings, frozen once the flags are applied."""
