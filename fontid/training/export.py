"""Between PyTorch and a model folder. The ONNX file is also the one copy of the weights."""

import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from fontid.errors import ModelError, cause
from fontid.model.manifest import MANIFEST_FILE, NETWORK_FILE, FontClass, InputSpec, Manifest
from fontid.training.henet import HENet

_PREFIX, _HALF = "network.", ".half"
_STEM, _HEAD = "backbone.1.weight", "head.weight"


class _Exported(nn.Module):
    def __init__(self, network: HENet) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        return tuple(output for output in self.network(pixels) if output is not None)


def write_model(folder: Path, network: HENet, manifest: Manifest) -> None:
    graph = _to_onnx(network, manifest.input)
    _store_in_half_precision(graph.graph)
    onnx.save(graph, folder / NETWORK_FILE)
    (folder / MANIFEST_FILE).write_text(manifest.to_json(), encoding="utf-8")


def load_weights(folder: Path, network: HENet, classes: tuple[FontClass, ...]) -> None:
    """Start `network` from a model. Classes that the model lacks keep their fresh weights."""
    try:
        stored = onnx.load(folder / NETWORK_FILE, load_external_data=False).graph.initializer
    except Exception as error:  # protobuf's errors share no base with the others
        raise ModelError(f"the model {folder} is damaged: {NETWORK_FILE}: {cause(error)}") from error
    weights = {
        tensor.name.removeprefix(_PREFIX).removesuffix(_HALF): torch.tensor(
            numpy_helper.to_array(tensor)
        ).float()
        for tensor in stored
        if tensor.name.startswith(_PREFIX)
    }
    old_rows = {entry.name: row for row, entry in enumerate(Manifest.read(folder).classes)}
    head = network.head.weight.detach().clone()
    for row, entry in enumerate(classes):
        if entry.name in old_rows:
            head[row] = weights[_HEAD][old_rows[entry.name]]
    weights[_HEAD] = head
    state = network.state_dict()
    if Manifest.read(folder).architecture.colour:
        # Its first channels take the contrast.
        weights[_STEM] = weights[_STEM][:, : state[_STEM].shape[1]]
    # A model of another kind has other heads; everything before them still helps.
    network.load_state_dict(
        state
        | {
            name: value
            for name, value in weights.items()
            if name in state and state[name].shape == value.shape
        }
    )


def _to_onnx(network: HENet, spec: InputSpec) -> onnx.ModelProto:
    exported = _Exported(network).cpu().to(memory_format=torch.contiguous_format).eval()
    example = torch.zeros(2, spec.height, spec.width, spec.channels, dtype=torch.uint8)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            exported,
            (example,),
            input_names=["pixels"],
            output_names=["embedding", "scores", "traits"][: 2 + (network.traits is not None)],
            dynamic_shapes=({0: torch.export.Dim("batch")},),
            opset_version=18,
            # Unoptimised, the graph keeps PyTorch's weights under their own names.
            optimize=False,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter's notes hold stack traces, with the paths of the machine that trained.
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in [*parts, *graph.value_info]:
        part.ClearField("metadata_props")
    return model


def _store_in_half_precision(graph: onnx.GraphProto) -> None:
    for tensor in graph.initializer:
        if tensor.name.startswith(_PREFIX) and len(tensor.dims) > 1:
            name = tensor.name
            tensor.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), name + _HALF)
            )
            graph.node.insert(
                0, onnx.helper.make_node("Cast", [name + _HALF], [name], to=onnx.TensorProto.FLOAT)
            )
