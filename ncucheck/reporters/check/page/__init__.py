"""The HTML page that `check` writes."""
