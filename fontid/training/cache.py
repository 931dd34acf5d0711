"""Prepared data, kept between runs."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from fontid.storage import cache_home, replacing

# An entry can take gigabytes, so only the most recently used ones of each kind stay.
_KEPT = 8


def cached_folder(kind: str, key: object, build: Callable[[Path], None]) -> Path:
    """Return the folder that `build` fills for `key`. One process builds it while any others wait."""
    parent = cache_home() / kind
    parent.mkdir(parents=True, exist_ok=True)
    folder = parent / hashlib.sha256(repr(key).encode()).hexdigest()[:16]
    with FileLock(parent / ".lock"):
        if not folder.exists():
            with replacing(folder) as draft:
                draft.mkdir()
                build(draft)
        folder.touch()
        entries = sorted(filter(Path.is_dir, parent.iterdir()), key=lambda entry: -entry.stat().st_mtime)
        for entry in entries[_KEPT:]:
            shutil.rmtree(entry, ignore_errors=True)
    return folder
