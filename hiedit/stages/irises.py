"""Keeps irises round: the lids slide over them, as they do on a real eye."""

import cv2
import numpy as np

from hiedit.face import mesh
from hiedit.imaging.field import WarpField, carry_points
from hiedit.imaging.geometry import Affine, Box, Floats, pixel_centres
from hiedit.stages.grid import FaceGrid, smoothstep

# In iris radii.
_RIGID, _FREE, _LID_FEATHER = 1.1, 2.2, 0.3


def with_round_irises(grid: FaceGrid, vectors: Floats) -> Floats:
    held = vectors.copy()
    for eye, iris in zip(mesh.EYES, mesh.IRISES, strict=True):
        _hold(held, grid.points[list(eye)], grid.points[list(iris)], grid.box)
    return held


def _hold(vectors: Floats, lids: Floats, iris: Floats, frame: Box) -> None:
    radius = float(np.linalg.norm(iris[1:] - iris[0], axis=1).mean())
    if not vectors[(Box.around(lids) & frame).slices].any():
        return
    across = iris[0] + [[-radius, 0], [radius, 0]]
    landed = carry_points([WarpField(vectors, Affine.shift(0, 0))], np.vstack([lids, across]))
    new_lids, (left, right) = landed[:-2], landed[-2:]
    height, new_height = np.ptp(lids[:, 1]), np.ptp(new_lids[:, 1])
    # An eye that opens has no hidden iris to show, so its iris grows with it. One that narrows keeps its own.
    scale = max(new_height / max(height, 1e-3), min((right[0] - left[0]) / (2 * radius), 1))
    centre = (left + right) / 2
    box = Box.around(new_lids).grown(2) & frame
    cells = pixel_centres(box)
    rigid = iris[0] + (cells - centre) / scale - cells
    near = smoothstep((_FREE - np.linalg.norm(cells - centre, axis=2) / (radius * scale)) / (_FREE - _RIGID))
    weight = near * smoothstep(_depth_inside(new_lids, box) / (_LID_FEATHER * radius))
    vectors[box.slices] += weight[..., None] * (rigid - vectors[box.slices])


def _depth_inside(polygon: Floats, box: Box) -> Floats:
    outline = polygon.astype(np.float32)
    cells = pixel_centres(box).reshape(-1, 2).tolist()
    return np.array([cv2.pointPolygonTest(outline, cell, True) for cell in cells]).reshape(
        box.height, box.width
    )
