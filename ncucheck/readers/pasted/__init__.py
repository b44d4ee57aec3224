"""What people and their scripts make of ncu's figures: tables, lists and JSON."""
