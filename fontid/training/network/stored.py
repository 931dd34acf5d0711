"""The stored networks that a run builds on: the one it starts `--from`, and its `--teacher`."""

from pathlib import Path
from typing import NamedTuple

from fontid.errors import UsageError
from fontid.model import store
from fontid.model.manifest import Manifest, NetworkSpec
from fontid.training.data.source import Source
from fontid.training.network.export import load_weights
from fontid.training.network.henet import HENet


class StoredNetwork(NamedTuple):
    folder: Path
    manifest: Manifest
    role: str

    @property
    def spec(self) -> NetworkSpec:
        return self.manifest.networks[self.role]

    @property
    def samples(self) -> int:
        """All that its weights have seen."""
        return int(self.spec.training.get("samples", 0) + self.spec.training.get("earlier_samples", 0))

    def knows(self, source: Source) -> list[bool]:
        names = set(self.manifest.classes)
        return [entry.name in names for entry in source.classes]

    def network(self, source: Source) -> HENet:
        """As it was stored, but with the source's classes."""
        network = HENet(self.spec.architecture, source.spec, len(source.classes))
        load_weights(self.folder, self.role, network, source.classes)
        return network


def find_parent(model: str, backbone: str | None, recipe: str | None, taught: bool) -> StoredNetwork:
    """Of a model's two networks, take the one with that backbone, or else the one that a teacher teaches."""
    folder = store.locate(model)
    manifest = Manifest.read(folder)
    roles = {spec.architecture.name: role for role, spec in manifest.networks.items()}
    if backbone and backbone not in roles:
        raise UsageError(f"--from {model} needs --backbone {' or '.join(roles)}")
    pupil = "judging" if taught and "judging" in manifest.networks else "naming"
    parent = StoredNetwork(folder, manifest, roles[backbone] if backbone else pupil)
    if recipe not in (None, own := "fast" if parent.spec.architecture.embedding else "paper"):
        raise UsageError(f"--from {model} needs --recipe {own}")
    return parent


def find_teacher(model: str, source: Source) -> StoredNetwork:
    folder = store.locate(model)
    teacher = StoredNetwork(folder, Manifest.read(folder), "naming")
    theirs, ours = teacher.manifest.input, source.spec
    if (theirs.height, theirs.width) != (ours.height, ours.width):
        raise UsageError(f"--teacher {model} reads {theirs.height} × {theirs.width} images, unlike this run")
    if not any(teacher.knows(source)):
        raise UsageError(f"--teacher {model} knows none of these fonts")
    return teacher
