"""Running a graph on ONNX Runtime."""

import ctypes
import os
from collections.abc import Callable
from weakref import WeakSet

import numpy as np
import onnxruntime

from .threads import thread_count

# For a program that imported ONNX Runtime before us.
onnxruntime.disable_telemetry_events()

_threaded: WeakSet[onnxruntime.InferenceSession] = WeakSet()


def _abandon_sessions() -> None:
    """Never free a parent's sessions in its child: each would wait for threads that are gone."""
    for session in _threaded:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(session._sess))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_abandon_sessions)


class Runner:
    """The graph is asked for when it is first run, and is not kept."""

    def __init__(self, graph: Callable[[], bytes], threads: int | None = None) -> None:
        self._graph, self._threads = graph, threads
        self._sessions: dict[tuple[int, int], onnxruntime.InferenceSession] = {}

    def __call__(self, **inputs: np.ndarray) -> list[np.ndarray]:
        # A session's threads do not survive a fork, so each process makes its own.
        key = os.getpid(), self._threads or thread_count()
        if key not in self._sessions:
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads, options.log_severity_level = key[1], 4
            # Waiting threads would take the cores from torch, which runs between the calls.
            options.add_session_config_entry("session.force_spinning_stop", "1")
            self._sessions[key] = onnxruntime.InferenceSession(
                self._graph(), options, providers=["CPUExecutionProvider"]
            )
            _threaded.add(self._sessions[key])
        return self._sessions[key].run(None, inputs)
