"""The pictures that a model carries in place of font files: alphabets, or else specimens."""

import threading
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fontid.arrays import Pixels
from fontid.errors import cause
from fontid.model.manifest import Style, damaged
from fontid.typefaces.alphabet import Alphabet, decode_ink
from fontid.typefaces.faces import style_distance
from fontid.typefaces.scripts import LATIN, SCRIPTS

# Pixels to the em.
SIZE = 36
_SPECIMENS, _ALPHABETS = "specimens", "alphabets"
# Package indexes and code hosts dislike larger files.
_FILE_BYTES = 12 * 2**20


class Picture(NamedTuple):
    # The number of its class.
    owner: int
    style: Style
    is_alphabet: bool
    data: bytes


def write_pictures(folder: Path, pictures: Iterable[Picture]) -> None:
    files: dict[str, list[Picture]] = defaultdict(list)
    written = 0
    for picture in pictures:
        written += len(picture.data) * picture.is_alphabet
        files[f"{_ALPHABETS}-{written // _FILE_BYTES + 1}" if picture.is_alphabet else _SPECIMENS].append(
            picture
        )
    for name, members in files.items():
        with zipfile.ZipFile(folder / f"{name}.zip", "w") as archive:
            for owner, (weight, italic), _, data in members:
                archive.writestr(
                    zipfile.ZipInfo(f"{owner}-{weight}-{int(italic)}"), data, zipfile.ZIP_DEFLATED
                )


class Specimens:
    """A model's stored pictures. A damaged file raises ModelError."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()

    def draw(self, owner: int, style: Style, text: str | None) -> Pixels | None:
        """Return ink coverage in the nearest stored style: of `text` where there is an alphabet for it."""
        with self._lock:
            styles = self._index.get(owner)
        if not styles:
            return None
        archive, name = styles[min(styles, key=lambda stored: style_distance(stored, style))]
        file = Path(archive.filename or "").name
        try:
            if file.startswith(_SPECIMENS):
                return decode_ink(archive.read(name))
            alphabet = Alphabet.from_bytes(archive.read(name))
        except Exception as error:  # zipfile's, zlib's and Pillow's errors share no base
            raise damaged(self._folder, file, cause(error)) from error
        own = alphabet.draw(text) if text else None
        return alphabet.draw(SCRIPTS[LATIN].specimen) if own is None else own

    @cached_property
    def _index(self) -> dict[int, dict[Style, tuple[zipfile.ZipFile, str]]]:
        index: dict[int, dict[Style, tuple[zipfile.ZipFile, str]]] = defaultdict(dict)
        for path in [*self._folder.glob(f"{_SPECIMENS}.zip"), *self._folder.glob(f"{_ALPHABETS}-*.zip")]:
            try:
                archive = zipfile.ZipFile(path)
                for name in archive.namelist():
                    owner, weight, italic = map(int, name.split("-"))
                    index[owner][weight, bool(italic)] = archive, name
            except (OSError, ValueError, zipfile.BadZipFile) as error:
                raise damaged(self._folder, path.name, cause(error)) from error
        return index
