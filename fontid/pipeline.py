"""The way one page takes: decode → locate lines → name fonts → present."""

from collections import Counter

import numpy as np

from fontid.arrays import Floats, Pixels
from fontid.decoding.raster import Box, Raster
from fontid.errors import InputError
from fontid.naming.catalogue import Catalogue
from fontid.naming.declared import declared_fonts
from fontid.naming.namer import NamedText
from fontid.naming.renamed import Renamed
from fontid.options import Options
from fontid.reader import PixelReader
from fontid.results import Font, Region


class Pipeline:
    """Safe to use from several threads at once. Each network opens when it is first needed."""

    def __init__(self, reader: PixelReader, catalogue: Catalogue) -> None:
        self.reader, self._catalogue = reader, catalogue
        self._renamed = Renamed(
            catalogue, lambda pixels, top: reader.read(pixels, Options(top, samples=False), [], persist=False)
        )

    def fonts(self, raster: Raster, options: Options) -> tuple[tuple[Font, ...], tuple[str, ...]]:
        """Return a page's fonts and its warnings."""
        warnings = list(raster.warnings)
        pixels, scale, origin = _searched(raster, options.box)
        # Beside text that a PDF declares, pictures are seldom worth a desperate search.
        named = self.reader.read(pixels, options, warnings, persist=not raster.declared)
        texts = [
            text._replace(
                outlines=[(corners + origin) * scale for corners in text.outlines],
                area=text.area * scale.prod(),
            )
            for text in named
        ]
        return _presented(self._declared(raster, options, warnings) + texts, raster.size), tuple(warnings)

    def _declared(self, raster: Raster, options: Options, warnings: list[str]) -> list[NamedText]:
        if not (raster.declared and raster.origin):
            return []
        document, number = raster.origin
        runs = list(document.boxed(number, options.box) if options.box else raster.declared)
        renamed = self._renamed.fonts(document, number, runs, options.top)
        warnings += dict.fromkeys(
            f"The PDF names a font “{face.family}”, which is unknown: its matches go by its letters."
            for face in renamed
        )
        named = declared_fonts(self._catalogue, [run for run in runs if run.face not in renamed])
        return named + list(renamed.values())


def _searched(raster: Raster, box: Box | None) -> tuple[Pixels, Floats, Floats]:
    """Return the pixels to read, with the scale and origin that lead from them to the file's coordinates."""
    if box and (box[0] >= raster.size[0] or box[1] >= raster.size[1]):
        raise InputError(
            f"the box lies outside the image, which is {raster.size[0]} × {raster.size[1]}", "box-outside"
        )
    if raster.pixels is None:
        return np.zeros((0, 0), np.uint8), np.ones(2), np.zeros(2)
    scale = np.array(raster.size) / raster.pixels.shape[1::-1]
    boxes = np.array([(0, 0, *raster.size), *filter(None, (box, raster.area))])
    start = (boxes[:, :2].max(0) / scale).astype(int)
    end = np.ceil((boxes[:, :2] + boxes[:, 2:]).min(0) / scale).astype(int)
    return raster.pixels[start[1] : end[1], start[0] : end[0]], scale, start


def _presented(texts: list[NamedText], size: tuple[int, int]) -> tuple[Font, ...]:
    """Order the fonts by their family's area and then by their own, with unknown scripts last."""
    family_areas: Counter[tuple[str, bool]] = Counter()

    def family(text: NamedText) -> tuple[str, bool]:
        return text.matches[0].family, text.script is None

    for text in texts:
        family_areas[family(text)] += round(text.area)
    total = sum(text.area for text in texts) or 1
    fonts = []
    for text in sorted(
        texts, key=lambda text: (text.script is None, -family_areas[family(text)], family(text), -text.area)
    ):
        boxes = np.array(text.outlines).round().clip(0, size).astype(int).tolist()
        regions = tuple(Region(tuple(map(tuple, box))) for box in boxes)
        fonts.append(
            Font(
                regions,
                text.matches,
                text.status,
                text.script,
                round(float(text.area / total), 4),
                text.sample,
            )
        )
    return tuple(fonts)
