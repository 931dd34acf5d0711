"""Opening networks on ONNX Runtime."""

from pathlib import Path

import onnxruntime

_ACCELERATED = ("CUDAExecutionProvider", "ROCMExecutionProvider", "DmlExecutionProvider")


def open_session(path: Path, threads: int) -> onnxruntime.InferenceSession:
    """Use a GPU if the installed build of ONNX Runtime has one."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Two networks take turns, and idle threads that spin would take the cores from the other.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    # Every page has its own shape, so planning memory per shape only makes it grow.
    options.enable_mem_pattern = False
    available = onnxruntime.get_available_providers()
    providers = [name for name in _ACCELERATED if name in available] + ["CPUExecutionProvider"]
    return onnxruntime.InferenceSession(path, options, providers)
