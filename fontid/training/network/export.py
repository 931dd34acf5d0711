"""Between PyTorch and a model's ONNX files, which are also the one copy of its weights."""

import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from fontid.errors import cause
from fontid.model.manifest import Architecture, InputSpec, Manifest, NetworkSpec, damaged
from fontid.model.traits import TRAITS
from fontid.training.data.source import FontClass
from fontid.training.network.henet import HENet

_PREFIX, _HALF = "network.", ".half"
_FILES = {"naming": "network.onnx", "judging": "judge.onnx"}


class _Exported(nn.Module):
    def __init__(self, network: HENet) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        return tuple(output for output in self.network(pixels) if output is not None)


def write_network(
    folder: Path, role: str, network: HENet, spec: InputSpec, training: dict[str, Any]
) -> NetworkSpec:
    architecture: Architecture = network.architecture
    outputs = ("embedding", "scores", "traits")[: 2 + architecture.traits]
    graph = _to_onnx(network, spec, outputs)
    store_in_half_precision(graph.graph)
    onnx.save(graph, folder / _FILES[role])
    traits = TRAITS if architecture.traits else {}
    return NetworkSpec(architecture, _FILES[role], _FILES[role], outputs, traits, training)


def load_weights(folder: Path, role: str, network: HENet, classes: tuple[FontClass, ...]) -> None:
    """Start `network` from a stored one. Classes and traits go by name; new ones keep their fresh weights."""
    manifest = Manifest.read(folder)
    spec = manifest.networks[role]
    try:
        tensors = onnx.load(folder / spec.weights, load_external_data=False).graph.initializer
    except Exception as error:  # protobuf's errors share no base with the others
        raise damaged(folder, spec.weights, cause(error)) from error
    stored = {
        tensor.name.removeprefix(_PREFIX).removesuffix(_HALF): torch.tensor(numpy_helper.to_array(tensor))
        for tensor in tensors
        if tensor.name.startswith(_PREFIX)
    }
    row_names = {
        "head": (list(manifest.classes), [entry.name for entry in classes]),
        "traits": (list(spec.traits), list(TRAITS)),
    }
    for name, value in network.state_dict().items():
        old, new = row_names.get(name.partition(".")[0], (None, None))
        if name.endswith("num_batches_tracked") or old == []:
            continue
        if name not in stored or stored[name].shape != ((len(old), *value.shape[1:]) if old else value.shape):
            raise damaged(folder, spec.weights, f"{name} does not fit the model's description")
        if old and new:
            old_rows = {row_name: row for row, row_name in enumerate(old)}
            shared = [row for row, row_name in enumerate(new) if row_name in old_rows]
            value[shared] = stored[name][[old_rows[new[row]] for row in shared]].float()
        else:
            value.copy_(stored[name])


def store_in_half_precision(graph: onnx.GraphProto) -> None:
    for tensor in graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT and len(tensor.dims) > 1:
            name = tensor.name
            tensor.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), name + _HALF)
            )
            graph.node.insert(
                0, onnx.helper.make_node("Cast", [name + _HALF], [name], to=onnx.TensorProto.FLOAT)
            )


def _to_onnx(network: HENet, spec: InputSpec, outputs: tuple[str, ...]) -> onnx.ModelProto:
    exported = _Exported(network).cpu().to(memory_format=torch.contiguous_format).eval()
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            exported,
            (torch.zeros(2, spec.height, spec.width, 1, dtype=torch.uint8),),
            input_names=["pixels"],
            output_names=outputs,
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
    # It also computes a bias of zeros for each convolution, which keeps the normalisations from being folded
    # in.
    for node in graph.node:
        if node.op_type == "Conv":
            del node.input[2:]
    needed = set(outputs)
    for node in graph.node[::-1]:
        if needed.isdisjoint(node.output):
            graph.node.remove(node)
        else:
            needed.update(node.input)
    return model
