"""From pixels to named text: locate the lines, then name their fonts."""

from fontid.arrays import Pixels
from fontid.locating.judge import Judge
from fontid.locating.locator import Locator
from fontid.model.glyphs import STRIP_FILL, STRIP_ROWS
from fontid.model.network import Network
from fontid.naming.catalogue import Catalogue
from fontid.naming.namer import NamedText, Namer
from fontid.naming.ranking import Ranker
from fontid.naming.samples import read_sample
from fontid.options import Options


class PixelReader:
    """Safe to use from several threads at once. Each network opens when it is first needed."""

    def __init__(
        self, small: Network, small_catalogue: Catalogue, large: Network, ranker: Ranker, threads: int
    ) -> None:
        spec = large.input
        fine = (
            None
            if spec == small.input
            else (STRIP_ROWS, STRIP_FILL)
            if spec.unit == "glyph"
            else (spec.height, spec.fill)
        )
        self.locator = Locator(Judge(small, fine), threads)
        self.namer = Namer(small, small_catalogue, large, ranker)
        self._networks = small, large

    def open(self) -> None:
        """Open every network now, so that the first page does not wait for them."""
        for owner in (*self._networks, self.locator.recogniser, self.locator.detector):
            owner.session()

    def read(
        self, pixels: Pixels, options: Options, warnings: list[str], persist: bool = True
    ) -> list[NamedText]:
        lines = self.locator.locate(pixels, warnings, persist) if pixels.size else []
        texts = self.namer.name(lines, options.top, options.words) if lines else []
        if options.samples:
            texts = [text._replace(sample=read_sample(self.locator.recogniser, text)) for text in texts]
        return texts
