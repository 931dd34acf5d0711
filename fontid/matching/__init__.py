"""From the network's evidence to ranked fonts."""
