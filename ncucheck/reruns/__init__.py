"""Plans ncu commands that measure in one pass each, as argument lists."""
