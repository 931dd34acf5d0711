"""The fonts that the user has added: a Latin subset of each file, and an index."""

import hashlib
import json
import string
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import uharfbuzz as hb
from filelock import FileLock

from fontid.errors import FontidError, InputError, cause
from fontid.storage import added_fonts_index, replacing
from fontid.typefaces.faces import Face, read_faces

FORMAT = 1
_KEPT = [*map(ord, string.printable + "‘’“”–—€"), *range(0xA0, 0x100)]


@dataclass(frozen=True)
class AddedFace:
    face: Face
    licence: str | None
    url: str | None

    @property
    def key(self) -> str:
        """The same for the same drawing of the same style, wherever its file came from."""
        return f"{self.face.path.stem}-{self.face.weight}-{int(self.face.italic)}"


def added_faces() -> list[AddedFace]:
    path = added_fonts_index()
    if not path.exists():
        return []
    try:
        index = json.loads(path.read_bytes())
        if index["format"] > FORMAT:
            raise FontidError(f"{path} was written by a newer fontid: upgrade to use it")
        return [_from_record(record) for record in index["faces"]]
    except (ValueError, KeyError, TypeError) as error:
        raise FontidError(f"{path} is damaged ({cause(error)}): delete it and add the fonts again") from error


@contextmanager
def editing() -> Iterator[dict[str, AddedFace]]:
    """Yield the added faces by key, to be changed in place. Other commands wait their turn."""
    folder = added_fonts_index().parent
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        faces = {added.key: added for added in added_faces()}
        before = {added.face.path for added in faces.values()}
        yield faces
        with replacing(added_fonts_index()) as draft:
            draft.write_text(json.dumps({"format": FORMAT, "faces": list(map(_to_record, faces.values()))}))
        for path in before - {added.face.path for added in faces.values()}:
            path.unlink(missing_ok=True)


def store_subsets(path: Path) -> list[AddedFace]:
    """Copy the Latin letters of a font file into the library, and return its faces there."""
    faces = read_faces(path)
    added = []
    for index in dict.fromkeys(face.index for face in faces):
        members = [face for face in faces if face.index == index]
        source = members[0].open().face
        subset = _latin_subset(source)
        stored = added_fonts_index().with_name(hashlib.sha256(subset).hexdigest()[:20] + ".otf")
        with replacing(stored) as draft:
            draft.write_bytes(subset)
        licence, url = _licence(source), source.get_name(hb.OTNameIdPredefined.VENDOR_URL)
        added += [
            AddedFace(
                Face(stored, 0, face.family, face.weight, face.italic, face.variations), licence, url or None
            )
            for face in members
        ]
    return added


def _latin_subset(source: hb.Face) -> bytes:
    plan = hb.SubsetInput()
    plan.unicode_set.update(hb.Set(_KEPT))
    plan.flags = hb.SubsetFlags.NO_HINTING
    try:
        return bytes(hb.subset(source, plan).blob.data)
    except (hb.HarfBuzzError, RuntimeError, MemoryError) as error:
        raise InputError("its tables are damaged") from error


def _licence(source: hb.Face) -> str | None:
    names = hb.OTNameIdPredefined
    text = f"{source.get_name(names.LICENSE)} {source.get_name(names.LICENSE_URL)}".lower()
    known = {"open font license": "OFL-1.1", "/ofl": "OFL-1.1", "apache": "Apache-2.0"}
    return next((licence for phrase, licence in known.items() if phrase in text), None)


def _to_record(added: AddedFace) -> dict[str, Any]:
    face = added.face
    return {
        "file": face.path.name,
        "family": face.family,
        "weight": face.weight,
        "italic": face.italic,
        "variations": dict(face.variations),
        "licence": added.licence,
        "url": added.url,
    }


def _from_record(record: dict[str, Any]) -> AddedFace:
    path, variations = added_fonts_index().with_name(record["file"]), tuple(record["variations"].items())
    face = Face(path, 0, record["family"], record["weight"], record["italic"], variations)
    return AddedFace(face, record["licence"], record["url"])
