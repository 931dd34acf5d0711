"""Training and evaluation. Identification never imports this package."""

import os

# Huge pages speed up batch normalisation's strided reads. PyTorch looks at this only once, as it loads.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
