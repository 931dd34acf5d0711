"""The default model, as package data."""
