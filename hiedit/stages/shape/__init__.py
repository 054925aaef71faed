"""Shape controls: edits declared as movements of the mesh."""

from collections.abc import Sequence

import numpy as np

from hiedit.edit import Edit, EditInfo
from hiedit.face import mesh
from hiedit.face.face import Face
from hiedit.imaging.geometry import Box, Floats
from hiedit.stages.grid import FEATURE_MARGIN, OUTLINE_MARGIN, FaceGrid, scaled, smoothstep
from hiedit.stages.regions import distance_to, dots
from hiedit.stages.shape.controls import CONTROLS
from hiedit.stages.shape.handles import at_handles, on_silhouette, slack
from hiedit.stages.shape.spline import spline
from hiedit.stages.subject import Subject

KIND = "shape"

# In face widths from the nearest handle that moves: the skin follows in full, and then not at all.
_FOLLOWING, _STILL = 0.06, 0.27


def shape_edits() -> list[EditInfo]:
    return [EditInfo(control.name, KIND, control.meaning) for control in CONTROLS.values()]


def shape_vectors(subject: Subject, edits: Sequence[Edit]) -> Floats:
    """The sum of the shape controls among `edits`, on the subject's grid."""
    grid, face = subject.grid, subject.face
    steps = _mesh_steps(face, edits) @ grid.grid_from_photo.linear.T
    vectors = grid.zeros()
    if not steps.any():
        return vectors
    # The vectors are followed as a flow, so each belongs at the middle of its handle's path.
    points, looseness = subject.remember(_resting_points)
    midway = points + steps / 2
    support = _support(grid, midway[steps.any(axis=1)])
    support *= grid.fade(OUTLINE_MARGIN if steps[list(mesh.OUTLINE)].any() else FEATURE_MARGIN)
    box = Box.around(midway[steps.any(axis=1)]).grown(int(_STILL * grid.face_width) + 1) & grid.box
    field = spline(at_handles(midway), at_handles(-steps), at_handles(looseness), grid.face_width, box)
    vectors[box.slices] = scaled(field, support[box.slices])
    return vectors


def _resting_points(subject: Subject) -> tuple[Floats, Floats]:
    """The landmarks on the grid, and the slack of each."""
    grid, face = subject.grid, subject.face
    points = on_silhouette(grid.points)
    return points, slack(points / grid.face_width, face.mesh[:, 2] / face.width)


def _mesh_steps(face: Face, edits: Sequence[Edit]) -> Floats:
    """How far each landmark goes in the photo."""
    width = _solid_width(face)
    head = face.mesh @ face.axes.T / width
    steps = np.zeros_like(head)
    for edit in edits:
        if control := CONTROLS.get(edit.name):
            for move in control.moves:
                steps += move.steps(head, control.sides, edit.strength)
    seen: Floats = (steps @ face.axes)[:, :2] * width
    return seen


def _solid_width(face: Face) -> float:
    """The face's width with depth counted, which does not shrink as the head turns."""
    return float(np.linalg.norm(face.mesh[mesh.CHEEKS[1]] - face.mesh[mesh.CHEEKS[0]]))


def _support(grid: FaceGrid, moving: Floats) -> Floats:
    distance = distance_to(dots(grid, moving)) / grid.face_width
    return smoothstep((_STILL - distance) / (_STILL - _FOLLOWING))[..., None]
