"""`check`: runs the rules, then applies expectations, suppressions and the baseline."""
