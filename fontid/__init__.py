"""Name the fonts in a photo, poster, screenshot or folder of scans.

>>> import fontid
>>> [page] = fontid.identify("poster.jpg")
>>> page.fonts[0].matches[0].family
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

from fontid.errors import FontidError
from fontid.results import Alternative, Font, Match, Page, Region

if TYPE_CHECKING:
    from fontid.identifier import Identifier, identify
    from fontid.library.manage import add_fonts, added_fonts, remove_font

# ONNX Runtime's official builds report to their maker unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = [
    "Alternative",
    "Font",
    "FontidError",
    "Identifier",
    "Match",
    "Page",
    "Region",
    "add_fonts",
    "added_fonts",
    "identify",
    "remove_font",
]


def __getattr__(name: str) -> Any:
    # OpenCV and ONNX Runtime load on first use, so that `fontid --help` does not wait for them.
    if name in __all__:
        module = "identifier" if name in ("Identifier", "identify") else "library.manage"
        return getattr(importlib.import_module(f"fontid.{module}"), name)
    raise AttributeError(f"module 'fontid' has no attribute {name!r}")
