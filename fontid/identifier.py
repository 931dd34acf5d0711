"""The Python API."""

import io
import itertools
import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from fontid.arrays import Pixels
from fontid.cores import core_count
from fontid.decoding.inputs import Input, PageSource, page_sources
from fontid.decoding.raster import Box
from fontid.engine import Engine
from fontid.errors import InputError, UsageError
from fontid.naming.similar import similar_to
from fontid.options import Only, Options, checked_options
from fontid.pipeline import Pipeline
from fontid.results import Alternative, Match, Page


class Identifier:
    """Loads a model once and serves many calls. `model` is a name or a path; by default, the one in use."""

    def __init__(self, model: str | Path | None = None) -> None:
        self.engine = Engine(model)

    def identify(
        self,
        source: Input,
        top: int = 5,
        box: Box | None = None,
        words: bool = False,
        *,
        measure: bool = False,
        only: Only | None = None,
    ) -> list[Page]:
        """Return a result for each page of an image, a PDF or a folder. `box` is (x, y, width, height)."""
        return list(self.stream([source], top, box, words, measure=measure, only=only))

    def stream(
        self,
        sources: Iterable[Input] | Input,
        top: int = 5,
        box: Box | None = None,
        words: bool = False,
        *,
        measure: bool = False,
        only: Only | None = None,
    ) -> Iterator[Page]:
        """Yield results in input order as they are ready, holding only a few pages in memory."""
        # An open file would pass for a list of its lines.
        if isinstance(sources, io.IOBase):
            raise UsageError("expected a path or bytes, not an open file: pass what its read() returns")
        if isinstance(sources, str | bytes | os.PathLike | Image.Image | np.ndarray) or not isinstance(
            sources, Iterable
        ):
            sources = [sources]
        return (
            page
            for page, _ in self.answers(
                page_sources(sources), checked_options(top, box, words, measure, only)
            )
        )

    def similar(self, family: str, top: int = 5, script: str | None = None) -> list[Alternative]:
        """Return the open families that are closest to a family in a script: by default, its main one."""
        if not isinstance(family, str):
            raise UsageError(f"family must be a name, not {type(family).__name__}")
        return similar_to(self.engine.catalogue, family, checked_options(top).top, script)

    def specimen(
        self, match: Match, text: str | None = None, script: str | None = "Latin"
    ) -> Image.Image | None:
        """Draw `text` in a match's font where that can be done, and else its stored specimen."""
        ink = self.engine.showcase.draw(match.family, (match.weight or 400, bool(match.italic)), text, script)
        return None if ink is None else Image.fromarray(255 - ink)

    def answers(
        self, sources: Iterable[PageSource], options: Options
    ) -> Iterator[tuple[Page, Pixels | None]]:
        """Yield each page's result, with its picture if the options ask for one."""
        sources = iter(sources)
        first = deque(itertools.islice(sources, 2))
        if len(first) == 1:
            yield self._answer(self.engine.pipeline(), first.pop(), options)
            return

        workers, pipeline = core_count(), self.engine.pipeline(threads=1)
        pending: deque[Future[tuple[Page, Pixels | None]]] = deque()
        pool = ThreadPoolExecutor(workers)
        try:
            for source in itertools.chain((first.popleft() for _ in range(len(first))), sources):
                pending.append(pool.submit(self._answer, pipeline, source, options))
                # Enough are queued for the other cores to get past a slow page.
                while len(pending) > 4 * workers or (pending and pending[0].done()):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def _answer(self, pipeline: Pipeline, source: PageSource, options: Options) -> tuple[Page, Pixels | None]:
        try:
            raster = source.decode(options.pictures)
            fonts, warnings = pipeline.fonts(raster, options)
        except InputError as error:
            return Page(source.file, source.number, str(error), error_code=error.code), None
        page = Page(
            source.file, source.number, None, *raster.size, fonts, warnings + self.engine.warnings, raster.dpi
        )
        return page, raster.picture if options.pictures else None


def identify(
    source: Input,
    top: int = 5,
    box: Box | None = None,
    model: str | Path | None = None,
    words: bool = False,
    *,
    measure: bool = False,
    only: Only | None = None,
) -> list[Page]:
    """Return a result for each page of an image, a PDF or a folder. For many calls, keep an `Identifier`."""
    return Identifier(model).identify(source, top, box, words, measure=measure, only=only)
