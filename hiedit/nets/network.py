"""One ONNX network, run through onnxruntime."""

import os

import numpy as np

from hiedit.errors import ModelError
from hiedit.imaging.geometry import Floats

# onnxruntime reads this once, on import, and uploads usage data without it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

_FATAL_ONLY = 4


class Network:
    """Safe to run from several threads at once."""

    def __init__(self, name: str, model: bytes) -> None:
        self._name = name
        options = onnxruntime.SessionOptions()
        # These networks are too small to gain from threads of their own; callers run several at once instead.
        options.intra_op_num_threads = 1
        options.log_severity_level = _FATAL_ONLY
        try:
            self._session = onnxruntime.InferenceSession(
                model, options, providers=["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ModelError(f"the model {name} cannot be loaded: {_first_line(error)}") from error

    def run(self, **inputs: Floats) -> list[Floats]:
        """The outputs in the model's order. Inputs and outputs have a batch axis first."""
        feed = {name: np.ascontiguousarray(value, np.float32) for name, value in inputs.items()}
        try:
            outputs: list[Floats] = self._session.run(None, feed)
        except Exception as error:
            raise ModelError(f"the model {self._name} cannot run: {_first_line(error)}") from error
        if not all(np.isfinite(output).all() for output in outputs):
            raise ModelError(f"the model {self._name} gave values that are not finite")
        return outputs


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
