"""Font files: their faces, their metadata and how to draw them."""
