"""`verdict`: says for each workload and metric whether the value may be quoted."""
