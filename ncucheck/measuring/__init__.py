"""`measure`: the only package that runs ncu."""
