"""The layouts that ncu itself writes, a module for each."""
