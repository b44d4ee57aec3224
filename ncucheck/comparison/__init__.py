"""`compare`: matches two profiles, and gives the speed-up and the gate's result."""
