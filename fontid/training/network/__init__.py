"""HENet in PyTorch, and its way to and from a model's folder."""
