"""A model and its catalogue, opened once for any number of pages."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from fontid.cores import core_count
from fontid.errors import UsageError
from fontid.model import store
from fontid.model.manifest import Manifest
from fontid.model.network import Network
from fontid.model.references import References
from fontid.naming.catalogue import Catalogue
from fontid.naming.ranking import Ranker
from fontid.pipeline import Pipeline
from fontid.reader import PixelReader
from fontid.storage import added_fonts_index

if TYPE_CHECKING:
    from fontid.showcase import Showcase

# More threads than this do not speed up one page.
_THREADS_FOR_ONE_PAGE = 8


class Engine:
    def __init__(self, model: str | Path | None = None, *, added_fonts: bool = True) -> None:
        if not isinstance(model, str | os.PathLike | None):
            raise UsageError(f"model must be a name or a path, not {type(model).__name__}")
        self._folder = store.locate(model)
        self._manifest = Manifest.read(self._folder)
        self._pipelines: dict[int, Pipeline] = {}
        self.warnings: tuple[str, ...] = ()
        self.catalogue = Catalogue(self._manifest, References.read(self._folder))
        # A page to each core gets more done than all cores on each page, so this one has one thread.
        self.network = Network(self._folder, self._manifest)
        self.ranks_unseen = self._manifest.ranks_unseen and self.catalogue.references is not None
        if added_fonts and self.ranks_unseen and added_fonts_index().exists():
            from fontid.library.embedding import join_added

            self.warnings = join_added(self.catalogue, self.network)

    def pipeline(self, threads: int | None = None) -> Pipeline:
        threads = threads or min(core_count(), _THREADS_FOR_ONE_PAGE)
        if threads not in self._pipelines:
            folder, manifest, catalogue = self._judging_model
            small = Network(folder, manifest, "judging", threads)
            large = self.network if threads == 1 else Network(self._folder, self._manifest, threads=threads)
            ranker = Ranker(self.catalogue, self._manifest.calibration)
            reader = PixelReader(small, catalogue, large, ranker, threads)
            self._pipelines[threads] = Pipeline(reader, self.catalogue)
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
    def showcase(self) -> "Showcase":
        from fontid.showcase import Showcase

        return Showcase(self.catalogue, self._folder)
