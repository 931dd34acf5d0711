"""From a finished run to a model's folder."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from fontid.arrays import unit_length
from fontid.model.manifest import Manifest
from fontid.model.references import References
from fontid.training.ancestry import Ancestor
from fontid.training.export import write_network
from fontid.training.loop import Trainer
from fontid.training.quantise import TRIAL_WINDOWS, quantised
from fontid.training.source import Source

# A network ranks unseen fonts, and judges any line, only after learning many fonts well.
_GENERAL_CLASSES, _GENERAL_TOP1 = 300, 15


def write_model(
    folder: Path, trainer: Trainer, parent: Ancestor | None, teacher: Ancestor | None
) -> Manifest:
    source, recipe = trainer.source, trainer.state.recipe
    general = (
        source.has_traits
        and not recipe.is_paper
        and len(source.classes) >= _GENERAL_CLASSES
        and trainer.state.metrics[-1]["top1"] >= _GENERAL_TOP1
    )
    networks = {"naming": (trainer.network, _record(trainer, parent))}
    unchanged = parent if recipe.epochs == 0 and parent and parent.role == "naming" else None
    if general and teacher and all(teacher.knows(source)):
        networks = {"naming": (teacher.network(source), teacher.spec.training), "judging": networks["naming"]}
        unchanged = teacher
    specs = {
        role: write_network(folder, role, network, source.spec, record)
        for role, (network, record) in networks.items()
    }
    manifest = Manifest(source.spec, specs, source.classes, ranks_unseen=general)
    if general:
        trial = source.trial_windows(TRIAL_WINDOWS)
        manifest = replace(
            manifest, networks={role: quantised(folder, manifest, role, *trial) for role in specs}
        )
    centres = unit_length(networks["naming"][0].head.weight.detach().flatten(1).numpy())
    manifest = source.finish(folder, manifest, centres, unchanged and _inherited(unchanged, source))
    manifest.write(folder)
    return manifest


def _record(trainer: Trainer, parent: Ancestor | None) -> dict[str, Any]:
    recipe = trainer.state.recipe
    if parent and recipe.epochs == 0:
        return parent.spec.training
    settings = {name: value for name, value in asdict(recipe).items() if name != "architecture"}
    return settings | {
        # A path would tell others about this machine.
        "start_from": recipe.start_from and Path(recipe.start_from).name,
        "teacher": recipe.teacher and Path(recipe.teacher).name,
        "earlier_samples": parent.samples if parent else 0,
        "data": trainer.source.describe(),
        "device": trainer.hardware.name,
        **trainer.state.metrics[-1],
    }


def _inherited(ancestor: Ancestor, source: Source) -> References | None:
    """An unchanged network's references still hold, and take minutes to make."""
    references = References.read(ancestor.folder)
    if references is None or not all(ancestor.knows(source)):
        return None
    numbers = {entry.name: number for number, entry in enumerate(source.classes)}
    owners = np.array([numbers.get(entry.name, -1) for entry in ancestor.manifest.classes])[references.owners]
    return references._replace(embeddings=references.embeddings[owners >= 0], owners=owners[owners >= 0])
