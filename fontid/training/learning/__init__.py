"""How a run learns: its recipe, its loop, and the state that it keeps."""
