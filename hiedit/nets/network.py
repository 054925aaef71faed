"""One ONNX network, ready to run."""

import numpy as np

from hiedit.errors import ModelError, first_line
from hiedit.imaging.geometry import Floats
from hiedit.nets.runtime import open_session


class Network:
    """Safe to run from several threads at once."""

    def __init__(self, name: str, model: bytes, cuda: bool = False) -> None:
        self._name = name
        try:
            self._session = open_session(model, cuda)
        except ModelError:
            raise
        except Exception as error:  # onnxruntime's errors share no narrower base
            where = " on CUDA" if cuda else ""
            raise ModelError(f"the model {name} cannot be loaded{where}: {first_line(error)}") from error

    @property
    def provider(self) -> str:
        """The one that runs it, which is not always the one that was asked for."""
        return str(self._session.get_providers()[0])

    def run(self, **inputs: Floats) -> list[Floats]:
        """The outputs in the model's order. Inputs and outputs have a batch axis first."""
        feed = {name: np.ascontiguousarray(value, np.float32) for name, value in inputs.items()}
        try:
            outputs: list[Floats] = self._session.run(None, feed)
        except Exception as error:
            raise ModelError(f"the model {self._name} cannot run: {first_line(error)}") from error
        if not all(np.isfinite(output).all() for output in outputs):
            raise ModelError(f"the model {self._name} gave values that are not finite")
        return outputs
