"""Keeps irises round: the lids slide over them, as they do on a real eye."""

import numpy as np

from hiedit.face import mesh
from hiedit.imaging.field import WarpField, carry_points
from hiedit.imaging.geometry import Affine, Box, Floats, pixel_centres
from hiedit.stages.flow import LEAST_DETERMINANT, least_determinant
from hiedit.stages.grid import FaceGrid, smoothstep

# In iris radii.
_RIGID, _FREE, _LID_FEATHER, _NEGLIGIBLE = 1.15, 2.3, 0.2, 0.02
_FEATHER_PER_CORRECTION = 0.9
_SHARES = (1, 0.75, 0.5, 0.25)


def with_round_irises(grid: FaceGrid, vectors: Floats) -> Floats:
    """Cells that do not move stay so, and no fold is added."""
    rounded = vectors.copy()
    for eye, iris in zip(mesh.EYES, mesh.IRISES, strict=True):
        _round(rounded, grid.points[list(eye)], grid.points[list(iris)], grid.box)
    return rounded


def _round(vectors: Floats, lids: Floats, iris: Floats, frame: Box) -> None:
    radius = float(np.linalg.norm(iris[1:] - iris[0], axis=1).max())
    if np.abs(vectors[(Box.around(iris) & frame).slices]).max(initial=0) <= _NEGLIGIBLE * radius:
        return
    # On the grid the eyes are level.
    across = iris[0] + [[-radius, 0], [radius, 0]]
    landed = carry_points([WarpField(vectors, Affine.shift(0, 0))], np.vstack([lids, across]))
    new_lids, (left, right) = landed[:-2], landed[-2:]
    # An eye that opens has no hidden iris to show, so its iris grows with it. One that narrows keeps its own.
    opening = _opening(new_lids) / max(_opening(lids), 1e-3 * radius)
    scale = np.clip(max(opening, min((right[0] - left[0]) / (2 * radius), 1)), 0.25, 4)
    centre, box = (left + right) / 2, Box.around(new_lids).grown(2) & frame
    cells, eye = pixel_centres(box), vectors[box.slices]
    correction = iris[0] + (cells - centre) / scale - cells - eye
    near = smoothstep((_FREE - np.linalg.norm(cells - centre, axis=2) / (radius * scale)) / (_FREE - _RIGID))
    feather = np.maximum(_LID_FEATHER * radius, _FEATHER_PER_CORRECTION * np.linalg.norm(correction, axis=2))
    correction *= (near * smoothstep(_depth_inside(new_lids, cells) / feather) * eye.any(axis=2))[..., None]
    for share in _SHARES:
        if least_determinant(corrected := (eye + share * correction).astype(np.float32)) >= LEAST_DETERMINANT:
            eye[:] = corrected
            return


def _opening(lids: Floats) -> float:
    """From the middle of the upper lid to the middle of the lower one."""
    quarter = len(lids) // 4
    return float(np.linalg.norm(lids[quarter] - lids[-quarter]))


def _depth_inside(polygon: Floats, cells: Floats) -> Floats:
    """Each cell's distance from the outline, negative outside it."""
    corners, places = (np.asarray(points @ [1, 1j], np.complex64) for points in (polygon, cells))
    offsets, sides = places - corners[:, None, None], (np.roll(corners, -1) - corners)[:, None, None]
    along = (offsets * sides.conj()).real / np.maximum(np.abs(sides) ** 2, 1e-12)
    distances: Floats = np.abs(offsets - along.clip(0, 1) * sides).min(axis=0)
    turned = np.angle(np.roll(offsets, -1, axis=0) * offsets.conj()).sum(axis=0)
    return np.where(np.abs(turned) > np.pi, distances, -distances)
