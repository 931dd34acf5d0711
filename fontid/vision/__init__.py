"""From a page's pixels to the network's input."""
