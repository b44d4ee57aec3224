"""`roofline` and `peak`: what a launch achieved, against what its GPU can do."""
