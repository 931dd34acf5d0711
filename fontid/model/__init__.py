"""The model folder, which training writes and identification reads."""
