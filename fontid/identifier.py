"""The Python API."""

import io
import itertools
import numbers
import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from fontid.arrays import Pixels
from fontid.cores import core_count
from fontid.decoding.inputs import Input, PageSource, page_sources
from fontid.decoding.raster import Box
from fontid.errors import InputError, UsageError
from fontid.model import store
from fontid.model.manifest import Manifest
from fontid.model.network import Network
from fontid.model.references import References
from fontid.naming.catalogue import Catalogue
from fontid.naming.ranking import Ranker
from fontid.naming.similar import similar_to
from fontid.pipeline import Options, Pipeline
from fontid.results import Alternative, Match, Page
from fontid.storage import added_fonts_index

if TYPE_CHECKING:
    from fontid.showcase import Showcase

# More threads than this do not speed up one page.
_THREADS_FOR_ONE_PAGE = 8
_LARGEST_COORDINATE = 10**9


class Identifier:
    """Loads a model once and serves many calls. `model` is a name or a path; by default, the one in use."""

    def __init__(self, model: str | Path | None = None, *, added_fonts: bool = True) -> None:
        if not isinstance(model, str | os.PathLike | None):
            raise UsageError(f"model must be a name or a path, not {type(model).__name__}")
        self._folder = store.locate(model)
        self._manifest = Manifest.read(self._folder)
        self._pipelines: dict[int, Pipeline] = {}
        self._warnings: tuple[str, ...] = ()
        self.catalogue = Catalogue(self._manifest, References.read(self._folder))
        # A page to each core gets more done than all cores on each page, so this one has one thread.
        self.network = Network(self._folder, self._manifest)
        self.ranks_unseen = self._manifest.ranks_unseen and self.catalogue.references is not None
        if added_fonts and self.ranks_unseen and added_fonts_index().exists():
            from fontid.library.embedding import join_added

            self._warnings = join_added(self.catalogue, self.network)

    def identify(
        self, source: Input, top: int = 5, box: Box | None = None, words: bool = False
    ) -> list[Page]:
        """Return a result for each page of an image, a PDF or a folder. `box` is (x, y, width, height)."""
        return list(self.stream([source], top, box, words))

    def stream(
        self, sources: Iterable[Input] | Input, top: int = 5, box: Box | None = None, words: bool = False
    ) -> Iterator[Page]:
        """Yield results in input order as they are ready, holding only a few pages in memory."""
        # An open file would pass for a list of its lines.
        if isinstance(sources, io.IOBase):
            raise UsageError("expected a path or bytes, not an open file: pass what its read() returns")
        if isinstance(sources, str | bytes | os.PathLike | Image.Image | np.ndarray) or not isinstance(
            sources, Iterable
        ):
            sources = [sources]
        return (page for page, _ in self.answers(page_sources(sources), checked_options(top, box, words)))

    def similar(self, family: str, top: int = 5, script: str | None = None) -> list[Alternative]:
        """Return the open families that are closest to a family in a script: by default, its main one."""
        if not isinstance(family, str):
            raise UsageError(f"family must be a name, not {type(family).__name__}")
        return similar_to(self.catalogue, family, checked_options(top).top, script)

    def specimen(
        self, match: Match, text: str | None = None, script: str | None = "Latin"
    ) -> Image.Image | None:
        """Draw `text` in a match's font where that can be done, and else its stored specimen."""
        ink = self._showcase.draw(match.family, (match.weight or 400, bool(match.italic)), text, script)
        return None if ink is None else Image.fromarray(255 - ink)

    def answers(
        self, sources: Iterable[PageSource], options: Options
    ) -> Iterator[tuple[Page, Pixels | None]]:
        """Yield each page's result, with its picture if the options ask for one."""
        sources = iter(sources)
        first = deque(itertools.islice(sources, 2))
        if len(first) == 1:
            yield self._answer(self.pipeline(), first.pop(), options)
            return

        workers, pipeline = core_count(), self.pipeline(threads=1)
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

    def pipeline(self, threads: int | None = None) -> Pipeline:
        threads = threads or min(core_count(), _THREADS_FOR_ONE_PAGE)
        if threads not in self._pipelines:
            folder, manifest, catalogue = self._judging_model
            small = Network(folder, manifest, "judging", threads)
            large = self.network if threads == 1 else Network(self._folder, self._manifest, threads=threads)
            ranker = Ranker(self.catalogue, self._manifest.calibration)
            self._pipelines[threads] = Pipeline(small, catalogue, large, ranker, threads)
        return self._pipelines[threads]

    @cached_property
    def _judging_model(self) -> tuple[Path, Manifest, Catalogue]:
        """A model with one network has not seen enough to tell text from texture, so the default's judges."""
        own = "judging" in self._manifest.networks
        folder = self._folder if own else store.model_folder(store.BUILT_IN)
        manifest = self._manifest if own else Manifest.read(folder)
        return (
            folder,
            manifest,
            self.catalogue if own and not self.catalogue.added_faces else Catalogue(manifest),
        )

    @cached_property
    def _showcase(self) -> "Showcase":
        from fontid.showcase import Showcase

        return Showcase(self.catalogue, self._folder)

    def _answer(self, pipeline: Pipeline, source: PageSource, options: Options) -> tuple[Page, Pixels | None]:
        try:
            raster = source.decode(options.pictures)
            fonts, warnings = pipeline.fonts(raster, options)
        except InputError as error:
            return Page(source.file, source.number, str(error)), None
        page = Page(source.file, source.number, None, *raster.size, fonts, warnings + self._warnings)
        return page, raster.picture if options.pictures else None


def identify(
    source: Input, top: int = 5, box: Box | None = None, model: str | Path | None = None, words: bool = False
) -> list[Page]:
    """Return a result for each page of an image, a PDF or a folder. For many calls, keep an `Identifier`."""
    return Identifier(model).identify(source, top, box, words)


def checked_options(top: Any = 5, box: Any = None, words: Any = False) -> Options:
    if not isinstance(top, numbers.Integral) or int(top) < 1:
        raise UsageError(f"top must be a whole number from 1, not {top!r}")
    if box is None:
        return Options(int(top), None, bool(words))
    try:
        x, y, width, height = (round(value) for value in np.asarray(box, float).tolist())
        valid = min(x, y) >= 0 and min(width, height) >= 1 and max(x, y, width, height) <= _LARGEST_COORDINATE
    except (TypeError, ValueError, OverflowError):
        valid = False
    if not valid:
        raise UsageError("a box is X,Y,W,H, with X and Y from 0, and W and H from 1, up to 10⁹ pixels")
    return Options(int(top), (x, y, width, height), bool(words))
