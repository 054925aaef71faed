"""A face in a photo."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hiedit.face import mesh
from hiedit.imaging.geometry import Box, Floats

# On a level head the mesh's chin lies behind its forehead.
_LEVEL_PITCH = math.radians(-11)


@dataclass(frozen=True)
class Pose:
    """Degrees. Positive yaw faces the viewer's right, pitch looks up, and roll tilts clockwise."""

    yaw: float
    pitch: float
    roll: float


@dataclass(frozen=True, eq=False)
class Face:
    mesh: Floats
    """478 × (x, y, depth) in the photo's pixels, as displayed. Depth grows away from the camera."""
    confidence: float

    @property
    def points(self) -> Floats:
        return self.mesh[:, :2]

    @cached_property
    def width(self) -> float:
        return math.dist(*self.points[list(mesh.CHEEKS)])

    @cached_property
    def box(self) -> Box:
        return Box.around(self.points)

    @cached_property
    def axes(self) -> Floats:
        """Unit rows in the photo's (x, y, depth): across the face, down it, and into it."""
        across = self.mesh[mesh.CHEEKS[1]] - self.mesh[mesh.CHEEKS[0]]
        inward = np.cross(across, self.mesh[mesh.CHIN] - self.mesh[mesh.FOREHEAD])
        axes = np.array([across, np.cross(inward, across), inward])
        unit: Floats = axes / np.linalg.norm(axes, axis=1, keepdims=True)
        return unit

    @property
    def pose(self) -> Pose:
        across, down, inward = self.axes
        yaw, pitch = math.asin(across[2]), math.atan2(-down[2], inward[2]) - _LEVEL_PITCH
        return Pose(math.degrees(yaw), math.degrees(pitch), math.degrees(math.atan2(across[1], across[0])))
