"""Name the fonts in an image."""
