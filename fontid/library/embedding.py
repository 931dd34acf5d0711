"""The added faces' reference embeddings, which are made once for each model."""

import contextlib
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

from fontid.arrays import Floats, Pixels
from fontid.cores import core_count
from fontid.errors import FontidError
from fontid.library.index import AddedFace, added_faces
from fontid.model.network import Network
from fontid.model.windows import cover
from fontid.naming.catalogue import Catalogue
from fontid.scaling import resized
from fontid.storage import cache_home, replacing
from fontid.terminal import counted, notice, track
from fontid.typefaces.probes import probe_windows, reference_embeddings

# Embedding this many takes about a second, which nobody should wait for without a word.
_WORTH_A_NOTICE = 100


def join_added(catalogue: Catalogue, network: Network) -> tuple[str, ...]:
    """Make the added fonts candidates, and return a warning for each that had to be left out."""
    rows, warnings = references_of(added_faces(), network)
    if rows:
        catalogue.join(rows)
    return warnings


def references_of(
    faces: list[AddedFace], network: Network
) -> tuple[list[tuple[AddedFace, str, Floats]], tuple[str, ...]]:
    """Embed only the faces that this network has not seen."""
    if not faces:
        return [], ()
    path = cache_home() / "embeddings" / f"{network.digest}.npz"
    jobs = {f"{face.key}/{script}": (face, script) for face in faces for script in face.scripts}
    known, problems = _read_cache(path), []
    missing = [key for key in jobs if key not in known]
    if len(missing) >= _WORTH_A_NOTICE:
        notice(
            f"Embedding {counted(len({jobs[key][0] for key in missing}), 'added face')} for this model, once"
        )

    def embed(key: str) -> None:
        face, script = jobs[key]
        try:
            face.checked()
        except FontidError as error:
            problems.append(f"An added font was left out: {error}.")
            return
        windows = (
            _picture_windows(face, network)
            if face.is_picture
            else probe_windows(face.face(), script, network.input)
        )
        known[key] = reference_embeddings(
            network.read(windows).embeddings, None if face.is_picture else script
        )

    # One face to a core scales better than all cores on one face.
    pool = ThreadPoolExecutor(core_count())
    try:
        for _ in track(pool.map(embed, missing), "Embedding fonts", len(missing)) if missing else ():
            pass
    finally:
        pool.shutdown(cancel_futures=True)
        if not known.keys().isdisjoint(missing):
            _write_cache(path, known)
    return [(*job, known[key]) for key, job in jobs.items() if key in known], tuple(sorted(set(problems)))


def stored_strip(face: AddedFace) -> Pixels:
    with Image.open(face.path) as picture:
        return np.asarray(picture)


def _picture_windows(face: AddedFace, network: Network) -> list[Pixels]:
    strip = stored_strip(face)
    return cover(resized(strip, network.input.height / len(strip)), network.input.width, density=2).pixels


def _read_cache(path: Path) -> dict[str, Floats]:
    rows = defaultdict(list)
    try:
        with path.open("rb") as file, np.load(file) as stored:
            for key, row in zip(stored["keys"].tolist(), stored["rows"], strict=True):
                rows[key].append(row)
    except Exception:  # a cache that is missing or damaged in any way is made again
        return {}
    return {key: np.stack(own) for key, own in rows.items()}


def _write_cache(path: Path, known: dict[str, Floats]) -> None:
    keys = [key for key, rows in known.items() for _ in rows]
    # Without a cache, the next run only takes longer.
    with contextlib.suppress(OSError), replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, keys=keys, rows=np.concatenate(list(known.values())))
