"""Profiles and every result, as plain data."""
