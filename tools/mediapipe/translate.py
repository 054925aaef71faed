"""Rewrites TensorFlow Lite operators, and MediaPipe's three custom ones, as ONNX nodes.

Four-axis tensors become channels-first, and the batch size becomes free.
"""

from typing import Any

import numpy as np
import onnx
import tflite
from flatbuffer import LiteModel, Operator
from onnx import helper, numpy_helper


class Translation:
    def __init__(self, lite: LiteModel) -> None:
        self.lite = lite
        self.regions: list[list[int]] = []
        """The mesh points that each attention crop surrounds, in the order that the crop refines them."""
        self._nodes: list[onnx.NodeProto] = []
        self._initializers: list[onnx.TensorProto] = []
        self._values: dict[int, Any] = {lite.input: "image"}
        self._pending_padding: dict[int, list[int]] = {}
        for operator in lite.operators():
            self._values[operator.output] = getattr(self, f"_{operator.kind.lower()}")(operator)

    def output(self, name: str) -> str:
        return self._values[self.lite.outputs[name]]

    def node(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """Adds a node. An input that is not a name becomes a constant."""
        names = [value if isinstance(value, str) else self._store(value) for value in inputs]
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def model(self, outputs: dict[str, tuple[str, list[int]]]) -> onnx.ModelProto:
        def described(name: str, shape: list[int]) -> onnx.ValueInfoProto:
            return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", *shape])

        named = [helper.make_node("Identity", [value], [name]) for name, (value, _) in outputs.items()]
        _, height, width, channels = self.lite.shape(self.lite.input)
        graph = helper.make_graph(
            self._nodes + named,
            "mediapipe",
            [described("image", [channels, height, width])],
            [described(name, shape) for name, (_, shape) in outputs.items()],
            self._initializers,
        )
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9)
        onnx.checker.check_model(model, full_check=True)
        return model

    def _store(self, value: Any) -> str:
        array, name = np.asarray(value), f"c{len(self._initializers)}"
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        self._initializers.append(numpy_helper.from_array(array, name))
        return name

    def _inputs(self, operator: Operator) -> list[Any]:
        return [self._values[i] if i in self._values else self.lite.constant(i) for i in operator.inputs]

    def _activated(self, value: str, operator: Operator) -> str:
        kinds = tflite.ActivationFunctionType
        relu = {kinds.NONE: False, kinds.RELU: True}[operator.options.FusedActivationFunction()]
        return self.node("Relu", value) if relu else value

    def _unchanged(self, operator: Operator) -> Any:
        return self._inputs(operator)[0]

    # Constants are read dense and stored as float32, and the one slice takes its whole input.
    _dequantize = _densify = _strided_slice = _unchanged

    def _pad(self, operator: Operator) -> str:
        value, (_, rows, columns, channels) = self._inputs(operator)
        if channels.any():
            return self.node("Pad", value, [0, channels[0], 0, 0, 0, channels[1], 0, 0])
        # Spatial padding always feeds a convolution, which does it for free.
        self._pending_padding[operator.output] = [rows[0], columns[0], rows[1], columns[1]]
        return value

    def _convolution(self, operator: Operator, axes: tuple[int, ...], groups: int) -> str:
        value, weights, bias = self._inputs(operator)
        weights, options = weights.transpose(axes), operator.options
        strides = [options.StrideH(), options.StrideW()]
        pads = np.array(self._pending_padding.get(operator.inputs[0], [0] * 4))
        if options.Padding() == tflite.Padding.SAME:
            before, after = (np.array(self.lite.shape(i)[1:3]) for i in (operator.inputs[0], operator.output))
            total = np.maximum((after - 1) * strides + weights.shape[2:] - before, 0)
            pads += [*total // 2, *(total - total // 2)]
        convolved = self.node("Conv", value, weights, bias, strides=strides, pads=pads.tolist(), group=groups)
        return self._activated(convolved, operator)

    def _conv_2d(self, operator: Operator) -> str:
        return self._convolution(operator, (0, 3, 1, 2), 1)

    def _depthwise_conv_2d(self, operator: Operator) -> str:
        return self._convolution(operator, (3, 0, 1, 2), self.lite.shape(operator.inputs[0])[3])

    def _add(self, operator: Operator) -> str:
        return self._activated(self.node("Add", *self._inputs(operator)), operator)

    def _mul(self, operator: Operator) -> str:
        value, factor = self._inputs(operator)
        # A crop's 4 × 4 matrix is held as 3 × 2, so its factor must be too.
        return self.node("Mul", value, factor[0, :2][:, [0, 1, 3]].T if factor.shape == (1, 4, 4) else factor)

    def _prelu(self, operator: Operator) -> str:
        value, slopes = self._inputs(operator)
        return self.node("PRelu", value, slopes.reshape(-1, 1, 1))

    def _max_pool_2d(self, operator: Operator) -> str:
        options = operator.options
        kernel, strides = (
            [options.FilterHeight(), options.FilterWidth()],
            [options.StrideH(), options.StrideW()],
        )
        return self.node("MaxPool", self._unchanged(operator), kernel_shape=kernel, strides=strides)

    def _resize_bilinear(self, operator: Operator) -> str:
        value, size = self._inputs(operator)
        scales = [1.0, 1.0, *(size / self.lite.shape(operator.inputs[0])[1:3])]
        mode = "half_pixel" if operator.options.HalfPixelCenters() else "asymmetric"
        return self.node("Resize", value, "", scales, mode="linear", coordinate_transformation_mode=mode)

    def _depth_to_space(self, operator: Operator) -> str:
        return self.node("DepthToSpace", self._unchanged(operator), blocksize=operator.options.BlockSize())

    def _reshape(self, operator: Operator) -> str:
        value, shape = self._values[operator.inputs[0]], self.lite.shape(operator.output)
        if len(self.lite.shape(operator.inputs[0])) == 4:
            value = self.node("Transpose", value, perm=[0, 2, 3, 1])
        value = self.node("Reshape", value, [-1, *shape[1:]])
        return self.node("Transpose", value, perm=[0, 3, 1, 2]) if len(shape) == 4 else value

    def _landmarks2transformmatrix(self, operator: Operator) -> str:
        """A crop's `mesh_from_crop`, as batch × 3 × 2: the rows that multiply (x, y, 1)."""
        options, node = operator.options, self.node
        self.regions.append(options["subset_idxs"])
        points = node("Gather", self._unchanged(operator), [0, 1], axis=2)
        left, right = (
            node("Gather", points, [options[f"{end}_rotation_idx"]], axis=1) for end in ("left", "right")
        )
        along = node("Sub", right, left)
        along = node("Div", along, node("ReduceL2", along, [2]))
        axes = node("Concat", along, node("MatMul", along, [[0.0, 1.0], [-1.0, 0.0]]), axis=1)
        subset = node("Gather", points, options["subset_idxs"], axis=1)
        level = node("MatMul", subset, node("Transpose", axes, perm=[0, 2, 1]))
        low, high = node("ReduceMin", level, [1]), node("ReduceMax", level, [1])
        scale = np.array([options["scale_x"], options["scale_y"]])
        extent = node("Mul", node("Sub", high, low), scale)
        origin = node("Mul", node("Sub", node("Add", low, high), extent), 0.5)
        step = node("Div", extent, [float(options["output_width"]), float(options["output_height"])])
        return node("MatMul", node("Concat", node("Mul", step, np.eye(2)), origin, axis=1), axes)

    def _transformtensorbilinear(self, operator: Operator) -> str:
        features, matrix = self._inputs(operator)
        width, height = operator.options["output_width"], operator.options["output_height"]
        cells = np.array([(x + 0.5, y + 0.5, 1.0) for y in range(height) for x in range(width)])
        places = self.node("Reshape", self.node("MatMul", cells, matrix), [-1, height, width, 2])
        size = np.array(self.lite.shape(operator.inputs[0])[2:0:-1])
        grid = self.node("Sub", self.node("Mul", places, 2 / size), 1.0)
        return self.node("GridSample", features, grid, align_corners=0)

    def _transformlandmarks(self, operator: Operator) -> str:
        points, matrix = self._inputs(operator)
        return self.node("MatMul", self.node("Pad", points, [0, 0, 0, 0, 0, 1], 1.0), matrix)
