"""Opening networks on ONNX Runtime."""

import threading
from collections.abc import Callable
from pathlib import Path

import onnxruntime


def open_session(path: Path, threads: int) -> onnxruntime.InferenceSession:
    # On Windows it reports to its maker whatever ORT_DISABLE_TELEMETRY says.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Networks take turns, and idle threads that spin would take the cores from the next.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Every page has its own shape, so planning memory per shape only makes it grow.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


class LazySession:
    """A session that opens once, on its first call from any thread, since a run may never need it."""

    def __init__(self, opener: Callable[[], onnxruntime.InferenceSession]) -> None:
        self._opener, self._lock = opener, threading.Lock()
        self._session: onnxruntime.InferenceSession | None = None

    def __call__(self) -> onnxruntime.InferenceSession:
        with self._lock:
            if self._session is None:
                self._session = self._opener()
            return self._session
