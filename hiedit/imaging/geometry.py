"""Boxes and affine transforms. Points are (x, y), with pixel centres on integers."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Pixels = NDArray[Any]
"""Height × width × channel, in any sample type."""
Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Box:
    """The pixels from (x, y) up to, but not including, (right, bottom)."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def between(cls, x: int, y: int, right: int, bottom: int) -> Box:
        return cls(x, y, max(right - x, 0), max(bottom - y, 0))

    @classmethod
    def around(cls, points: Floats) -> Box:
        """The smallest box that holds the pixels on both sides of every point."""
        low, high = np.floor(points[:, :2].min(axis=0)), np.ceil(points[:, :2].max(axis=0))
        return cls.between(int(low[0]), int(low[1]), int(high[0]) + 1, int(high[1]) + 1)

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def slices(self) -> tuple[slice, slice]:
        """Rows, then columns."""
        return slice(self.y, self.bottom), slice(self.x, self.right)

    @property
    def corners(self) -> Floats:
        """The centres of the four corner pixels."""
        return np.array([(x, y) for y in (self.y, self.bottom - 1) for x in (self.x, self.right - 1)], float)

    def grown(self, margin: int) -> Box:
        return Box.between(self.x - margin, self.y - margin, self.right + margin, self.bottom + margin)

    def relative_to(self, outer: Box) -> Box:
        return Box(self.x - outer.x, self.y - outer.y, self.width, self.height)

    def __and__(self, other: Box) -> Box:
        x, y = max(self.x, other.x), max(self.y, other.y)
        return Box.between(x, y, min(self.right, other.right), min(self.bottom, other.bottom))

    def __or__(self, other: Box) -> Box:
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Box.between(x, y, max(self.right, other.right), max(self.bottom, other.bottom))


@dataclass(frozen=True, eq=False)
class Affine:
    """A 2×3 matrix. Name each one `target_from_source`, so that `c_from_b @ b_from_a` reads in order."""

    matrix: Floats

    @classmethod
    def shift(cls, x: float, y: float) -> Affine:
        return cls(np.array([[1.0, 0.0, x], [0.0, 1.0, y]]))

    @classmethod
    def zoom(cls, x_factor: float, y_factor: float) -> Affine:
        """Where resizing an image puts its pixels: the outer edges scale, not the centres."""
        return cls(np.array([[x_factor, 0.0, (x_factor - 1) / 2], [0.0, y_factor, (y_factor - 1) / 2]]))

    @classmethod
    def similarity(cls, scale: float, radians: float) -> Affine:
        """Scale and turn about the origin, from +x toward +y."""
        cos, sin = scale * math.cos(radians), scale * math.sin(radians)
        return cls(np.array([[cos, -sin, 0.0], [sin, cos, 0.0]]))

    @classmethod
    def fit_similarity(cls, source: Floats, target: Floats) -> Affine:
        """The scale, turn and shift that bring `source` closest to `target`, by least squares."""
        before, after = source @ np.array([1, 1j]), target @ np.array([1, 1j])
        centred = before - before.mean()
        factor = np.vdot(centred, after) / np.vdot(centred, centred)
        offset = after.mean() - factor * before.mean()
        return cls.shift(offset.real, offset.imag) @ cls.similarity(abs(factor), float(np.angle(factor)))

    @property
    def linear(self) -> Floats:
        return self.matrix[:, :2]

    @cached_property
    def scale(self) -> float:
        return math.sqrt(abs(np.linalg.det(self.linear)))

    @cached_property
    def inverse(self) -> Affine:
        linear = np.linalg.inv(self.linear)
        return Affine(np.column_stack([linear, -linear @ self.matrix[:, 2]]))

    def __call__(self, points: ArrayLike) -> Floats:
        moved: Floats = np.asarray(points) @ self.linear.T + self.matrix[:, 2]
        return moved

    def __matmul__(self, first: Affine) -> Affine:
        return Affine(np.column_stack([self.linear @ first.linear, self(first.matrix[:, 2])]))


def pixel_centres(box: Box) -> Floats:
    """Height × width × 2: each pixel's own (x, y)."""
    centres = np.empty((box.height, box.width, 2), np.float32)
    centres[..., 0] = np.arange(box.x, box.right)
    centres[..., 1] = np.arange(box.y, box.bottom)[:, None]
    return centres


def hull(points: Floats) -> Floats:
    return np.asarray(cv2.convexHull(points.astype(np.float32))[:, 0], np.float32)
