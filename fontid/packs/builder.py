"""Turning families and their exemplars into a pack's entries. This needs no torch."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from fontid.arrays import Floats, unit_length
from fontid.cores import core_count
from fontid.errors import InputError
from fontid.model.network import Network
from fontid.packs.exemplars import Exemplar
from fontid.packs.family import Family
from fontid.packs.pack import Entry, Pack, PackedFace
from fontid.terminal import notice, track

# The ridge of the regression from references to rows, and the length of a predicted row. Trained rows have
# length 1, but lean away from their neighbours, which a predicted row has not learned to do.
_RIDGE, _PREDICTED_LENGTH = 0.3, 0.82


class Draft(NamedTuple):
    family: Family
    # Faces to learn, or that are learned already.
    faces: Sequence[Exemplar | PackedFace]
    # Further styles, whose letters are kept only to be shown.
    shown: Sequence[Exemplar] = ()
    # The network's own, for a trained class.
    row: Floats | None = None


def build(
    drafts: Sequence[Draft],
    network: Network,
    earlier: Iterable[Pack] = (),
    complain: Callable[[str], None] = notice,
) -> list[Entry]:
    """Faces that an `earlier` pack for the same network has are not learned again.

    One that cannot be read is left out, with a complaint.
    """
    known = {
        origin: (pack, face)
        for pack in earlier
        for face, origin in enumerate(pack.columns["origins"].tolist())
    }
    dimensions = network.spec.architecture.embedding

    def learned(exemplar: Exemplar | PackedFace, compared: bool) -> PackedFace | None:
        if isinstance(exemplar, PackedFace):
            return exemplar
        origin = exemplar.origin
        if origin in known and (len((face := Pack.face(*known[origin])).references) or not compared):
            return face._replace(style=exemplar.style)
        try:
            references = exemplar.references(network) if compared else np.zeros((0, dimensions), np.float32)
            alphabet = exemplar.alphabet()
        except InputError as error:
            complain(f"A font was left out: {error}.")
            return None
        return PackedFace(exemplar.style, origin, references, alphabet.to_bytes(), alphabet.stroke)

    def entry(draft: Draft) -> Entry:
        faces = [learned(own, bool(dimensions)) for own in draft.faces]
        faces += [learned(own, False) for own in draft.shown]
        return Entry(draft.family, draft.row, list(filter(None, faces)))

    # One family to a core scales better than all cores on one face.
    pool = ThreadPoolExecutor(core_count())
    try:
        return list(track(pool.map(entry, drafts), "Learning fonts", len(drafts)))
    finally:
        pool.shutdown(cancel_futures=True)


def with_predicted_rows(entries: Iterable[Entry], classes: Iterable[Pack]) -> list[Entry]:
    """Give each family the row that training would have given it, as far as the trained ones show that.

    A family without references cannot be named, and is left out.
    """
    wanted = [(entry, look) for entry in entries if (look := _look(entry)).any()]
    if not wanted:
        return []
    rows = np.stack([look for _, look in wanted])
    trained = [(pack.looks(), pack.rows) for pack in classes if pack.rows is not None]
    # With fewer classes than dimensions, the regression would forget whatever they do not span.
    if sum(len(looks) for looks, _ in trained) > rows.shape[1]:
        looks, targets = map(np.concatenate, zip(*trained))
        rows = rows @ np.linalg.solve(looks.T @ looks + _RIDGE * np.eye(rows.shape[1]), looks.T @ targets)
    return [entry._replace(row=row) for (entry, _), row in zip(wanted, _PREDICTED_LENGTH * unit_length(rows))]


def _look(entry: Entry) -> Floats:
    """The mean of a family's references."""
    sums = [face.references.sum(0) for face in entry.faces if len(face.references)]
    return unit_length(np.sum(sums, 0)) if sums else np.zeros(1)
