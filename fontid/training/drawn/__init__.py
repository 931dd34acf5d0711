"""Training samples drawn on the fly from font files."""
