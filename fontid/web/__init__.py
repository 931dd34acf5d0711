"""The local page of `fontid serve`."""
