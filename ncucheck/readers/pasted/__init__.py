"""What people and their scripts make of ncu's results: tables, lists and JSON."""
