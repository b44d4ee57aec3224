"""Facts about how a launch ran: its time, size, clocks, GPU and ncu's settings."""
