"""`fontid train` from start to end: check, prepare, train, export."""

import hashlib
import re
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from fontid.errors import UsageError
from fontid.model import store
from fontid.model.manifest import Manifest
from fontid.storage import replacing
from fontid.terminal import notice
from fontid.training.checkpoint import CHECKPOINT_FILE, RunState, read_state
from fontid.training.data import open_source
from fontid.training.export import load_weights, write_model
from fontid.training.hardware import Hardware, claim
from fontid.training.henet import HENet
from fontid.training.loop import Trainer
from fontid.training.monitor import Monitor
from fontid.training.recipes import choose_recipe
from fontid.training.settings import Settings
from fontid.training.source import Source

# An embedding ranks unseen fonts only after learning many fonts well.
_GENERAL_CLASSES, _GENERAL_TOP1 = 300, 15


def default_name(data: Path) -> str:
    name = re.sub(r"[^\w .+-]", "_", data.resolve().name).lstrip(" .+-")[:90]
    return name if name and name != store.BUILT_IN else "trained"


def train(
    data: Path, name: str, settings: Settings, resume: bool, device: str, started: float
) -> Manifest | None:
    """Train and export a model. Under torchrun, only the first process returns its manifest."""
    if name == store.BUILT_IN:
        raise UsageError(f"the name {name!r} belongs to the built-in model: choose another with --name")
    folder = store.run_folder(name)
    state = _stopped_run(name, settings) if resume else None
    if not resume:
        _refuse_used_name(name)
        settings = _fit_to_parent(settings)

    with claim(device) as hardware, _exclusive(name, hardware):
        source = open_source(data, state.recipe.seed if state else settings.seed or 0)
        digest = hashlib.sha256(repr((source.classes, source.describe())).encode()).hexdigest()
        state = state or RunState(choose_recipe(settings, source, hardware), digest)
        if state.data_digest != digest:
            raise UsageError(f"{data} is not the data that the run {name!r} began with")

        trainer = Trainer(_first_network(state, source), source, state, hardware, folder)
        if hardware.is_leader:
            notice(_plan(name, state, source, hardware))
        with Monitor(folder, trainer.progress, hardware.is_leader) as monitor:
            trainer.run(monitor, started)
        return _export(name, trainer) if hardware.is_leader else None


def _refuse_used_name(name: str) -> None:
    if (store.run_folder(name) / CHECKPOINT_FILE).exists():
        raise UsageError(f"there is a run named {name!r}: go on with --resume, or choose another --name")
    if name in store.names():
        raise UsageError(f"there is a model named {name!r}: choose another --name")


def _stopped_run(name: str, settings: Settings) -> RunState:
    """Return the saved run. Its length may be changed, and nothing else."""
    path = store.run_folder(name) / CHECKPOINT_FILE
    if not path.exists():
        raise UsageError(f"there is no run named {name!r} to resume")
    state = read_state(path)
    if settings.epochs or settings.minutes:
        state.recipe = replace(state.recipe, epochs=settings.epochs, minutes=settings.minutes)
    for option, value in asdict(settings).items():
        if value is not None and value != (saved := getattr(state.recipe, option)):
            flag = "--from" if option == "start_from" else "--" + option.replace("_", "-")
            raise UsageError(f"the run {name!r} began with {flag} {saved}, which --resume cannot change")
    return state


def _fit_to_parent(settings: Settings) -> Settings:
    """A run that starts `--from` a model takes its network."""
    if settings.start_from is None:
        return settings
    parent = Manifest.read(store.locate(settings.start_from)).architecture
    fitted = replace(settings, backbone=parent.name, recipe="fast" if parent.embedding else "paper")
    if settings.backbone not in (None, fitted.backbone) or settings.recipe not in (None, fitted.recipe):
        raise UsageError(
            f"--from {settings.start_from} needs --backbone {parent.name} and --recipe {fitted.recipe}"
        )
    return fitted


def _exclusive(name: str, hardware: Hardware) -> AbstractContextManager[object]:
    folder = store.run_folder(name).parent
    folder.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(folder / f".{name}.{hardware.rank}.lock").acquire(timeout=0)
    except Timeout:
        raise UsageError(f"the run {name!r} is training now: choose another --name") from None


def _first_network(state: RunState, source: Source) -> HENet:
    torch.manual_seed(state.recipe.seed)
    network = HENet(state.recipe.architecture(source), source.spec, len(source.classes))
    if state.recipe.start_from and not state.step:
        load_weights(store.locate(state.recipe.start_from), network, source.classes)
    return network


def _plan(name: str, state: RunState, source: Source, hardware: Hardware) -> str:
    recipe = state.recipe
    length = f"{recipe.minutes:g} min" if recipe.minutes else f"{recipe.epochs} epochs"
    copies = f"{hardware.world_size} × " if hardware.world_size > 1 else ""
    return (
        f"{'Resuming' if state.step else 'Training'} {name}: {len(source.classes):,} classes, "
        f"{recipe.backbone} backbone, {recipe.recipe} recipe, {length} on {copies}{hardware.name}"
    )


def _export(name: str, trainer: Trainer) -> Manifest:
    state, source = trainer.state, trainer.source
    recipe = state.recipe
    training = asdict(recipe) | {
        # A path would tell others about this machine.
        "start_from": recipe.start_from and Path(recipe.start_from).name,
        "data": source.describe(),
        "device": trainer.hardware.name,
        **state.metrics[-1],
    }
    manifest = Manifest(source.spec, recipe.architecture(source), source.classes, training)
    general = (
        not recipe.is_paper
        and len(source.classes) >= _GENERAL_CLASSES
        and state.metrics[-1]["top1"] >= _GENERAL_TOP1
    )
    with replacing(store.model_folder(name)) as draft:
        draft.mkdir()
        source.write_extras(draft, trainer.embed if general else None)
        write_model(draft, trainer.network, manifest)
    return manifest
