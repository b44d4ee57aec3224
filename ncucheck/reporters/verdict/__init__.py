"""The output of `verdict`."""
