"""One ONNX network, ready to run."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from hiedit.errors import ModelError, first_line
from hiedit.nets.runtime import open_session

# The first networks load while OpenCV is imported, so this must not wait for it.
if TYPE_CHECKING:
    from hiedit.imaging.geometry import Floats
    from hiedit.nets.batching import Feed

# As many as there are threads to gather them from.
_BATCH_SIZE = 8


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
        self._run: Callable[[Feed], list[Floats]] = self._run_session
        if cuda and all(isinstance(one.shape[0], str) for one in self._session.get_inputs()):
            from hiedit.nets.batching import Batcher

            self._run = Batcher(self._run_session, _BATCH_SIZE)

    @property
    def provider(self) -> str:
        """The one that runs it, which is not always the one that was asked for."""
        return str(self._session.get_providers()[0])

    def run(self, **inputs: Floats) -> list[Floats]:
        """The outputs in the model's order. Inputs and outputs are batches of one."""
        feed = {name: np.ascontiguousarray(value, np.float32) for name, value in inputs.items()}
        try:
            outputs = self._run(feed)
        except Exception as error:
            raise ModelError(f"the model {self._name} cannot run: {first_line(error)}") from error
        if not all(np.isfinite(output).all() for output in outputs):
            raise ModelError(f"the model {self._name} gave values that are not finite")
        return outputs

    def _run_session(self, feed: Feed) -> list[Floats]:
        outputs: list[Floats] = self._session.run(None, feed)
        return outputs
