"""The few ways in which a control moves the mesh.

A move names points of the viewer's left half, and the right half mirrors it. It works in the head's
own frame and in face widths: x runs across the face, y down it and z into it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from hiedit.face import mesh
from hiedit.imaging.geometry import Floats
from hiedit.stages.shape.handles import HANDLES, IRIS, LIDS, MIRROR

Points = tuple[int, ...]


class Side(IntEnum):
    """The viewer's, on an upright face. The value is the sign of x."""

    LEFT = -1
    RIGHT = 1

    def of(self, points: Points) -> list[int]:
        return [point if self is Side.LEFT else MIRROR[point] for point in points]


@dataclass(frozen=True)
class Move:
    points: Points
    weights: tuple[float, ...] = (1.0,)
    """One for each point, or one for all."""
    up: float = 0.0
    out: float = 0.0
    right: float = 0.0
    about: Points = ()
    """Stretching and tilting keep the middle of these points in place; by default, of the move's own."""
    stretch: tuple[float, float, float] = (0.0, 0.0, 0.0)
    tilt: float = 0.0
    """Radians, with the outer end going up."""
    away_from: Points = ()
    """A partner for each point, from which `swell` widens its distance."""
    swell: float = 0.0
    evening: float = 0.0
    """The share of the difference between the two sides that goes."""

    def steps(self, head: Floats, sides: Sequence[Side], strength: float) -> Floats:
        """How far each point of the mesh goes."""
        total = np.zeros_like(head)
        # Both sides move the points of the midline.
        shares = np.where([MIRROR[point] == point for point in self.points], 0.5, 1) * self.weights
        for side in sides:
            rows = side.of(self.points)
            arms = head[rows] - head[side.of(self.about or self.points)].mean(axis=0)
            steps = arms * self.stretch + (side * self.out + self.right, -self.up, 0)
            steps += side * self.tilt * arms[:, [1, 0, 2]] * (1, -1, 0)
            steps += self.swell * (head[rows] - head[side.of(self.away_from or self.points)])
            total[rows] += strength * shares[:, None] * steps
        if self.evening:
            total += min(strength * self.evening, 1) * _toward_symmetry(head)
        return total


def _toward_symmetry(head: Floats) -> Floats:
    points, twins = head[HANDLES], head[[MIRROR[point] for point in HANDLES]]
    # The direction in which twins differ most is the normal of the plane between them.
    normal = np.linalg.eigh((twins - points).T @ (twins - points))[1][:, -1]
    reflected = twins - 2 * np.outer((twins - points.mean(axis=0)) @ normal, normal)
    steps = np.zeros((mesh.POINT_COUNT, 3))
    steps[HANDLES, :2] = (reflected - points)[:, :2] / 2
    for side in Side:
        # A sideways glance is no asymmetry.
        steps[side.of(IRIS)] = steps[side.of(LIDS)].mean(axis=0)
    return steps
