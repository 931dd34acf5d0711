"""Migrating a format 1 model as it is read. All that the format left to the code is spelled out here."""

import json
from pathlib import Path
from typing import Any

from fontid.errors import ModelError, cause

_TRAITS = (
    {f"weight_{weight}": 1.0 for weight in range(100, 1000, 100)}
    | dict.fromkeys(("italic", "text", "upside_down", "other_script", "no_text"), 1.0)
    | {"size": 0.2, "offset": 0.1, "slope": 0.04, "lean": 0.1}
)
_CLUES = ("bias", "closeness", "lead", "agreement", "brevity", "likeness", "margin", "crowd", "probability")
_CLASS_FIELDS = ("name", "family", "twins", "category", "licence", "url", "log_prior")


def migrated(record: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Return the manifest as format 2 has it."""
    spec, architecture, classes = record["input"], record["architecture"], record["classes"]
    architecture.pop("colour", None)
    traits = architecture["traits"]
    network = {
        "architecture": architecture | {"scale": 30.0 if traits else 16.0, "glyph_side": 64},
        "weights": "network.onnx",
        "runs": "network.onnx",
        "outputs": ["embedding", "scores", "traits"][: 2 + traits],
        "traits": _TRAITS if traits else {},
        "training": record["training"],
    }
    columns = {name: [entry[name] for entry in classes] for name in _CLASS_FIELDS}
    columns["styles"] = [
        " ".join(f"{weight}{'i' * italic}" for weight, italic in entry["styles"]) for entry in classes
    ]
    # A class in another script is named like "Roboto (Cyrillic)".
    columns["script"] = [
        (traits and entry["name"].removeprefix(entry["family"]).strip(" ()")) or "Latin" for entry in classes
    ]
    return {
        "format": 2,
        "input": {name: spec[name] for name in ("unit", "height", "width", "fill")}
        | {"ground": 220, "ink": 40},
        "networks": {"naming": network},
        "classes": columns,
        "ranks_unseen": (folder / "references.npz").exists(),
        "calibration": _calibration(folder),
    }


def _calibration(folder: Path) -> dict[str, Any]:
    path = folder / "calibration.json"
    try:
        stored: dict[str, Any] = json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError as error:
        raise ModelError(f"the model {folder} is damaged: {path.name}: {cause(error)}") from error
    defaults = {"trust": 0.8, "correlation": 0.4, "popularity": 1.0}
    return defaults | stored | {"known": dict(zip(_CLUES, stored.get("known", ())))}
