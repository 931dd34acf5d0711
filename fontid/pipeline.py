"""The way one page takes: find text, straighten and read it, group the lines, rank."""

from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np

from fontid.arrays import Pixels, Quad
from fontid.errors import InputError
from fontid.matching.grouping import Family, group_lines
from fontid.matching.ranking import Ranker
from fontid.model import store
from fontid.model.network import Network
from fontid.reading.pages import Raster
from fontid.results import Font, Region
from fontid.vision.detector import Detector
from fontid.vision.perspective import with_page_lean
from fontid.vision.search import find_lines
from fontid.vision.survey import Surveyor
from fontid.vision.verifier import Verifier

Box: TypeAlias = tuple[int, int, int, int]


class Pipeline:
    """Safe to use from several threads at once."""

    def __init__(self, model_folder: Path, threads: int) -> None:
        self._detector = Detector(threads)
        self.network = network = Network(model_folder, threads)
        # Only the default model has seen enough to tell text from texture, and which way up it is.
        built_in = store.model_folder(store.BUILT_IN)
        scout = network if network.folder == built_in else Network(built_in, threads)
        self._surveyor = Surveyor(scout, network, Verifier(threads))
        self._log_priors = np.array([entry.log_prior for entry in self.network.manifest.classes], np.float32)

    def families(self, pixels: Pixels) -> list[Family]:
        for lines in find_lines(self._detector, pixels):
            if lines and (sightings := self._surveyor.survey(pixels, with_page_lean(lines))):
                return group_lines(sightings, self._log_priors)
        return []

    def fonts(self, raster: Raster, ranker: Ranker, top: int, box: Box | None) -> tuple[Font, ...]:
        scale = np.array(raster.size) / raster.pixels.shape[1::-1]
        start, end = np.zeros(2, int), np.array(raster.pixels.shape[1::-1])
        if box:
            if box[0] >= raster.size[0] or box[1] >= raster.size[1]:
                raise InputError(
                    f"the box lies outside the image, which is {raster.size[0]} × {raster.size[1]}"
                )
            start, end = (box[:2] / scale).astype(int), np.ceil(np.add(box[:2], box[2:]) / scale).astype(int)

        def region(corners: Quad) -> Region:
            shown = ((corners + start) * scale).round().clip(0, raster.size).astype(int)
            return Region(tuple(map(tuple, shown.tolist())))

        fonts = []
        for family in self.families(raster.pixels[start[1] : end[1], start[0] : end[0]]):
            ranking = ranker.rank(family, top)
            for style in family.styles:
                fonts.append(
                    Font(tuple(map(region, style.boxes)), ranking.matches(style.evidence), ranking.status)
                )
        return _without_repeats(fonts)


def _without_repeats(fonts: list[Font]) -> tuple[Font, ...]:
    """Groups that end with the same answer are one font."""
    merged: dict[tuple[object, ...], Font] = {}
    for font in fonts:
        best = font.matches[0]
        key = (best.family, best.weight, best.italic, font.status == "other-script")
        first = merged.get(key)
        merged[key] = replace(first, regions=first.regions + font.regions) if first else font
    return tuple(merged.values())
