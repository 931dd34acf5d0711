"""Arrays, pixels and places on a page."""
