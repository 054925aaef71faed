"""The classifiers that judge edits, from a folder that scorer runs were exported to."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx

from hiedit.errors import ModelError
from hiedit.imaging.geometry import Floats, Pixels
from hiedit.imaging.planes import as_planes
from hiedit.nets.manifest import read_manifest
from hiedit.nets.models import Models
from hiedit.nets.network import Network
from hiedit.training.datasets import EXPRESSIONS
from hiedit.training.exported import SCORER


@dataclass(frozen=True, eq=False)
class Reading:
    log_odds: dict[str, float]
    """Above 0 for what the face shows. An expression's are against the likeliest other one."""
    features: Floats


class Classifier:
    def __init__(self, name: str, model: bytes, labels: tuple[str, ...]) -> None:
        self.labels, self.is_of_expressions = labels, set(labels) == set(EXPRESSIONS)
        self._network = Network(name, _with_features(model))

    def read(self, crop: Pixels) -> Reading:
        (logits,), (features,) = self._network.run(image=as_planes(crop))
        if self.is_of_expressions:
            second, first = np.sort(logits)[-2:]
            logits = logits - np.where(logits == first, second, first)
        return Reading(dict(zip(self.labels, logits.tolist(), strict=True)), features)


@dataclass(frozen=True)
class Scorer:
    name: str
    by_label: dict[str, Classifier]

    @classmethod
    def load(cls, name: str, folder: Path) -> "Scorer":
        by_label: dict[str, Classifier] = {}
        for network, entry in read_manifest(folder).items():
            if entry.edit_kind == SCORER:
                Models(folder).network(network)  # names a file that is missing or damaged
                classifier = Classifier(network, (folder / entry.file).read_bytes(), tuple(entry.edits))
                by_label |= dict.fromkeys(entry.edits, classifier)
        if not by_label:
            raise ModelError(
                f"{folder} holds no scorer: export a run of `hiedit train start --network scorer`"
            )
        return cls(name, by_label)


def _with_features(model: bytes) -> bytes:
    """Makes the input of the last linear layer a second output."""
    parsed = onnx.load_from_string(model)
    heads = [node for node in parsed.graph.node if node.op_type in ("Gemm", "MatMul")]
    if not heads:
        raise ModelError("a scorer must end in a linear layer")
    parsed.graph.output.add().name = heads[-1].input[0]
    data: bytes = parsed.SerializeToString()
    return data
