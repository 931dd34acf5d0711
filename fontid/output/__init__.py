"""Results as tables, JSON Lines, CSV and HTML."""
