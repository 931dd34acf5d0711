"""Training samples from labelled images."""
