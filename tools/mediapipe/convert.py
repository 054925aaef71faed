"""Writes MediaPipe's face detector and 478-point landmark model as ONNX: convert.py FOLDER."""

import sys
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import onnx
from flatbuffer import LiteModel
from translate import Translation

_MESH_POINTS = 468
_LID_POINTS = 16


def translated(name: str) -> Translation:
    path = Path(distribution("mediapipe").locate_file(f"mediapipe/modules/{name}.tflite"))
    return Translation(LiteModel(path.read_bytes()))


def detector() -> onnx.ModelProto:
    graph = translated("face_detection/face_detection_full_range_sparse")
    scores = graph.node("Sigmoid", graph.output("Identity_1"))
    return graph.model({"offsets": (graph.output("Identity"), [2304, 16]), "scores": (scores, [2304, 1])})


def landmarks() -> onnx.ModelProto:
    """Puts the refined lips, eyes and irises into the mesh, which MediaPipe does outside the network."""
    graph = translated("face_landmark/face_landmark_with_attention")
    node = graph.node
    mesh = node("Reshape", graph.output("output_mesh_identity"), [-1, _MESH_POINTS, 3])
    parts = ["lips", "left_eye", "right_eye", "left_iris", "right_iris"]
    flat = [node("Reshape", graph.output(f"output_{part}"), [0, -1, 2]) for part in parts]
    candidates = node("Concat", node("Gather", mesh, [0, 1], axis=2), *flat, axis=1)
    refined = np.concatenate([*graph.regions, np.arange(_MESH_POINTS, _MESH_POINTS + 10)])
    chosen = np.arange(_MESH_POINTS + 10)
    chosen[refined] = _MESH_POINTS + np.arange(len(refined))

    depth = node("Gather", mesh, [2], axis=2)
    lid_depths = [
        node("ReduceMean", node("Gather", depth, eye[:_LID_POINTS], axis=1), [1]) for eye in graph.regions[1:]
    ]
    depth = node("Concat", depth, *(node("Tile", lid, [1, 5, 1]) for lid in lid_depths), axis=1)
    points = node("Concat", node("Gather", candidates, chosen, axis=1), depth, axis=2)
    presence = node("Reshape", graph.output("conv_faceflag"), [-1])
    return graph.model({"points": (points, [_MESH_POINTS + 10, 3]), "presence_logit": (presence, [])})


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    onnx.save(detector(), folder / "face_detector.onnx")
    onnx.save(landmarks(), folder / "face_landmarks.onnx")
