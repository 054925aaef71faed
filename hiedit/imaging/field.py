"""Backward warp fields: `output(p) = input(p + field(p))`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from hiedit.imaging.geometry import Affine, Box, Floats, Pixels

_INVERSION_STEPS = 60
_CLOSE_ENOUGH = 1e-3


@dataclass(frozen=True, eq=False)
class WarpField:
    """Vectors on a grid that may be coarser than the frame it moves, and turned against it.

    The field is bilinear between nodes and zero outside the grid.
    """

    vectors: Floats
    """Rows × columns × (x, y), float32, in the frame's pixels and along the frame's axes."""
    frame_from_grid: Affine

    @cached_property
    def box(self) -> Box:
        """Outside this box of the frame, the field is exactly zero."""
        moves = (self._planes[0] != 0) | (self._planes[1] != 0)
        rows = np.flatnonzero(moves.any(axis=1))
        if not len(rows):
            return Box(0, 0, 0, 0)
        firsts, lasts = moves[rows].argmax(axis=1), moves.shape[1] - 1 - moves[rows, ::-1].argmax(axis=1)
        ends = np.column_stack([np.concatenate([firsts, lasts]), np.tile(rows, 2)])
        moving = Box.around(self.frame_from_grid(ends))
        cell_reach = np.abs(self.frame_from_grid.linear).sum(axis=1).max()
        return moving.grown(int(np.ceil(cell_reach)))

    def __mul__(self, strength: float) -> WarpField:
        return WarpField(self.vectors * np.float32(strength), self.frame_from_grid)

    def carried(self, target_from_frame: Affine) -> WarpField:
        """The same movement seen in another frame: the vectors turn and scale along with the grid."""
        vectors = cv2.transform(self.vectors, target_from_frame.linear)
        return WarpField(vectors.astype(np.float32), target_from_frame @ self.frame_from_grid)

    def sample(self, box: Box) -> Floats:
        """The vector at each pixel of `box`."""
        return np.asarray(cv2.merge(self.sample_planes(box)), np.float32)

    def sample_planes(self, box: Box) -> list[Pixels]:
        """Like `sample`, with x and y apart."""
        grid_from_box = self.frame_from_grid.inverse.matrix @ [[1, 0, box.x], [0, 1, box.y], [0, 0, 1]]
        size, flags = (box.width, box.height), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return [cv2.warpAffine(plane, grid_from_box, size, flags=flags) for plane in self._planes]

    def at(self, points: Floats) -> Floats:
        """The vector at each of n × 2 points."""
        xs, ys = np.ascontiguousarray(self.frame_from_grid.inverse(points).T[:, None], np.float32)
        planes = [cv2.remap(plane, xs, ys, cv2.INTER_LINEAR)[0] for plane in self._planes]
        return np.array(planes, np.float32).T

    @cached_property
    def _planes(self) -> Sequence[Pixels]:
        # OpenCV interpolates one channel exactly, but two only in steps of 1/32 of a cell.
        return cv2.split(self.vectors)


def sample_sum(fields: Sequence[WarpField], box: Box) -> Floats:
    """The sum of the fields at each pixel of `box`."""
    total = np.zeros((box.height, box.width, 2), np.float32)
    add_samples(fields, box, np.moveaxis(total, 2, 0))
    return total


def add_samples(fields: Sequence[WarpField], box: Box, planes: Floats) -> None:
    """Adds the fields to `planes`, which is (x, y) × the box's height × its width."""
    for field in fields:
        if (shared := field.box & box).area:
            for plane, sampled in zip(planes, field.sample_planes(shared), strict=True):
                plane[shared.relative_to(box).slices] += sampled


def carry_points(fields: Sequence[WarpField], points: Floats) -> Floats:
    """Where the input's points land in the output, which solves `p + field(p) = point`."""
    landed = points.astype(np.float64)
    for _ in range(_INVERSION_STEPS):
        miss = points - landed - sum(field.at(landed) for field in fields)
        # Short steps converge even where the field squeezes the picture to a fifth.
        landed += 0.3 * miss
        if np.abs(miss).max(initial=0) < _CLOSE_ENOUGH:
            break
    return landed


def jacobian_determinant(vectors: Floats) -> Floats:
    """Input area per output area in each cell of a field on a unit grid. At or below 0, the picture folds."""
    along_x = (vectors[:-1, 1:] - vectors[:-1, :-1] + vectors[1:, 1:] - vectors[1:, :-1]) / 2
    along_y = (vectors[1:, :-1] - vectors[:-1, :-1] + vectors[1:, 1:] - vectors[:-1, 1:]) / 2
    determinant: Floats = (1 + along_x[..., 0]) * (1 + along_y[..., 1]) - along_x[..., 1] * along_y[..., 0]
    return determinant
