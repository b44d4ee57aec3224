"""Answers beyond findings: verdicts, comparisons, peaks and rooflines."""
