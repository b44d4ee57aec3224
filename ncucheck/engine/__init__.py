"""Loads rules, and evaluates them over every launch of a profile at once."""
