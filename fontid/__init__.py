"""Name the fonts in a photo, poster, screenshot or folder of scans.

>>> import fontid
>>> [page] = fontid.identify("poster.jpg")
>>> page.fonts[0].matches[0].family
"""

from typing import TYPE_CHECKING, Any

from fontid.errors import FontidError
from fontid.results import Font, Match, Page, Region

if TYPE_CHECKING:
    from fontid.identifier import Identifier, identify

__all__ = ["Font", "FontidError", "Identifier", "Match", "Page", "Region", "identify"]


def __getattr__(name: str) -> Any:
    # OpenCV and ONNX Runtime load on first use, so that `fontid --help` does not wait for them.
    if name in ("Identifier", "identify"):
        from fontid import identifier

        return getattr(identifier, name)
    raise AttributeError(f"module 'fontid' has no attribute {name!r}")
