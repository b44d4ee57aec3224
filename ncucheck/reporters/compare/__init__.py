"""The output of `compare`."""
