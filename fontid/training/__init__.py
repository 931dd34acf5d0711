"""Training and evaluation. Identification never imports this package."""
