"""Reads the operators and weights of a TensorFlow Lite file."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import tflite
from flatbuffers import flexbuffers
from tflite.utils import BUILTIN_OPCODE2NAME

_TYPES = {tflite.TensorType.FLOAT32: "f4", tflite.TensorType.FLOAT16: "f2", tflite.TensorType.INT32: "i4"}
_INDEX_VECTORS = {1: tflite.Int32Vector, 2: tflite.Uint16Vector, 3: tflite.Uint8Vector}
_OPTIONS = {number: name for name, number in vars(tflite.BuiltinOptions).items() if isinstance(number, int)}


@dataclass(frozen=True)
class Operator:
    kind: str
    inputs: list[int]
    output: int
    options: Any


class LiteModel:
    def __init__(self, data: bytes) -> None:
        self._model = tflite.Model.GetRootAsModel(data, 0)
        self._graph = self._model.Subgraphs(0)
        self.input = int(self._graph.Inputs(0))
        self.outputs = {self._graph.Tensors(i).Name().decode(): int(i) for i in self._graph.OutputsAsNumpy()}

    def shape(self, tensor: int) -> list[int]:
        return self._graph.Tensors(tensor).ShapeAsNumpy().tolist()

    def constant(self, index: int) -> np.ndarray:
        tensor = self._graph.Tensors(index)
        values = self._model.Buffers(tensor.Buffer()).DataAsNumpy().view(_TYPES[tensor.Type()])
        if tensor.Sparsity():
            return _densify(values, tensor.Sparsity(), self.shape(index))
        return values.reshape(self.shape(index))

    def operators(self) -> Iterator[Operator]:
        for number in range(self._graph.OperatorsLength()):
            operator = self._graph.Operators(number)
            code = self._model.OperatorCodes(operator.OpcodeIndex())
            builtin = BUILTIN_OPCODE2NAME[max(code.BuiltinCode(), code.DeprecatedBuiltinCode())]
            kind = code.CustomCode().decode() if code.CustomCode() else builtin
            yield Operator(kind, operator.InputsAsNumpy().tolist(), operator.Outputs(0), _options(operator))


def _options(operator: tflite.Operator) -> Any:
    if operator.CustomOptionsLength():
        return flexbuffers.Loads(operator.CustomOptionsAsNumpy().tobytes())
    if table := operator.BuiltinOptions():
        options = getattr(tflite, _OPTIONS[operator.BuiltinOptionsType()])()
        options.Init(table.Bytes, table.Pos)
        return options
    return None


def _densify(values: np.ndarray, sparsity: tflite.SparsityParameters, shape: list[int]) -> np.ndarray:
    """Each level of the traversal is dense or compressed by rows; those past the rank are in blocks."""
    places = np.zeros((1, 0), int)
    for level in map(sparsity.DimMetadata, range(sparsity.DimMetadataLength())):
        if level.Format() == tflite.DimensionType.DENSE:
            counts, steps = level.DenseSize(), np.tile(np.arange(level.DenseSize()), len(places))
        else:
            counts = np.diff(_indices(level.ArraySegmentsType(), level.ArraySegments()))
            steps = _indices(level.ArrayIndicesType(), level.ArrayIndices())
        places = np.column_stack([np.repeat(places, counts, axis=0), steps])
    rank = len(shape)
    order = sparsity.TraversalOrderAsNumpy()
    axes = [places[:, level] for level in np.argsort(order[:rank])]
    for level in range(rank, len(order)):
        axis = sparsity.BlockMap(int(order[level]) - rank)
        axes[axis] = axes[axis] * sparsity.DimMetadata(level).DenseSize() + places[:, level]
    dense = np.zeros(shape, values.dtype)
    dense[tuple(axes)] = values
    return dense


def _indices(kind: int, table: Any) -> np.ndarray:
    vector = _INDEX_VECTORS[kind]()
    vector.Init(table.Bytes, table.Pos)
    return vector.ValuesAsNumpy().astype(int)
