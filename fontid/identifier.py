"""The Python API."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from fontid.cores import core_count
from fontid.errors import InputError, UsageError
from fontid.matching.calibration import Calibration
from fontid.matching.catalogue import Catalogue
from fontid.matching.ranking import Ranker
from fontid.model import store
from fontid.pipeline import Box, Pipeline
from fontid.reading.inputs import Input, Sheet, read_inputs
from fontid.reading.pages import Raster
from fontid.results import Page

# More threads than this do not speed up one page.
_THREADS_FOR_ONE_PAGE = 8


class Identifier:
    """Loads a model once and serves many calls. `model` is a name or a path; by default, the one in use."""

    def __init__(self, model: str | Path | None = None) -> None:
        self.model_folder = store.locate(model)
        self._all_cores = Pipeline(self.model_folder, min(core_count(), _THREADS_FOR_ONE_PAGE))
        self.catalogue = Catalogue(self._all_cores.network)
        self._ranker = Ranker(self.catalogue, Calibration.read(self.model_folder))

    def identify(self, source: Input, top: int = 5, box: Box | None = None) -> list[Page]:
        """Return a result for each page of an image, a PDF or a folder. `box` is (x, y, width, height)."""
        return list(self.stream([source], top, box))

    def stream(self, sources: Iterable[Input], top: int = 5, box: Box | None = None) -> Iterator[Page]:
        """Yield results in input order as they are ready, holding only a few pages in memory."""
        return (page for page, _ in self.stream_with_pixels(sources, top, box))

    def stream_with_pixels(
        self, sources: Iterable[Input], top: int = 5, box: Box | None = None
    ) -> Iterator[tuple[Page, Raster | None]]:
        if top < 1:
            raise UsageError("top must be at least 1")
        if box is not None and (len(box) != 4 or min(box[:2]) < 0 or min(box[2:]) < 1 or max(box) > 10**9):
            raise UsageError("a box is X,Y,W,H, with X and Y from 0, and W and H from 1, up to 10⁹ pixels")
        sheets = read_inputs(sources)
        first = deque(itertools.islice(sheets, 2))
        if len(first) == 1:
            yield self._answer(self._all_cores, first.pop(), top, box)
            return

        workers = core_count()
        pending: deque[Future[tuple[Page, Raster | None]]] = deque()
        pool = ThreadPoolExecutor(workers)
        try:
            for sheet in itertools.chain((first.popleft() for _ in range(len(first))), sheets):
                pending.append(pool.submit(self._answer, self._page_per_core, sheet, top, box))
                while len(pending) > workers + 1 or (pending and pending[0].done()):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    @cached_property
    def _page_per_core(self) -> Pipeline:
        """A page to each core gets more done than all cores on each page."""
        return Pipeline(self.model_folder, threads=1)

    def _answer(
        self, pipeline: Pipeline, sheet: Sheet, top: int, box: Box | None
    ) -> tuple[Page, Raster | None]:
        file, number, raster = sheet
        if isinstance(raster, InputError):
            return Page(file, number, str(raster)), None
        try:
            return Page(
                file, number, None, *raster.size, pipeline.fonts(raster, self._ranker, top, box)
            ), raster
        except InputError as error:
            return Page(file, number, str(error)), None


def identify(
    source: Input, top: int = 5, box: Box | None = None, model: str | Path | None = None
) -> list[Page]:
    """Return a result for each page of an image, a PDF or a folder. For many calls, keep an `Identifier`."""
    return Identifier(model).identify(source, top, box)
