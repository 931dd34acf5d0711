"""Embedding the added fonts, once per model."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from fontid.arrays import Floats
from fontid.cores import core_count
from fontid.errors import FontidError, InputError
from fontid.model.network import Network
from fontid.storage import cache_home, replacing
from fontid.terminal import track
from fontid.typefaces.library import AddedFace
from fontid.typefaces.probes import probe_windows, reference_embeddings


def embed_added(network: Network, faces: list[AddedFace]) -> Floats:
    """Return faces × references × size, embedding only the faces that this model has not seen."""
    path = cache_home() / "embeddings" / f"{network.digest}.npz"
    known: dict[str, Floats] = {}
    if path.exists():
        with np.load(path) as stored:
            known = dict(zip(stored["keys"].tolist(), stored["embeddings"]))
    if missing := [added for added in faces if added.key not in known]:
        # One face to a core scales better than all cores on one face.
        single = Network(network.folder, threads=1)

        def embed(added: AddedFace) -> Floats:
            try:
                windows = probe_windows(added.face, single.manifest.input)
            except InputError as error:
                raise FontidError(
                    f"the stored copy of {added.face.family} is lost: add or remove it again"
                ) from error
            return reference_embeddings(single.read(windows).embeddings)

        with ThreadPoolExecutor(core_count()) as pool:
            embedded = track(pool.map(embed, missing), "Embedding fonts", len(missing))
            known |= {added.key: embedding for embedding, added in zip(embedded, missing)}
        with replacing(path) as draft, draft.open("wb") as file:
            np.savez(file, keys=list(known), embeddings=np.stack(list(known.values())))
    return np.stack([known[added.key] for added in faces])
