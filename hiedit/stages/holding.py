"""Holds still what is in front of a face and no part of it: glasses, hands, hair and other faces."""

import numpy as np

from hiedit.face import mesh
from hiedit.face.parts import Part, lens_hulls
from hiedit.imaging.geometry import Box, Floats, hull
from hiedit.imaging.matting import blurred
from hiedit.stages.grid import scaled, smoothstep
from hiedit.stages.regions import (
    Region,
    distance_to,
    lengths,
    likelihood,
    pieces_with,
    polygons,
)
from hiedit.stages.subject import Subject

# Speed allowed per distance from what is held: at a feature, and far from any.
_STEEP, _GENTLE = 0.65, 0.28
_RIM_PER_ROOM = 2.2
# In face widths.
_STEEP_REACH, _FREE_SPEED, _SAFETY = 0.15, 0.025, 0.008
_THICKEST_FRAME, _DEEP, _LOCK_REACH, _FEATURE_ROOM = 0.06, 0.1, 0.3, 0.035
_ARM = np.array([(0, -0.01), (0.1, -0.02), (0.1, 0.025), (0, 0.02)])
_FINGER_GAP = 0.05
# In squared face widths.
_LEAST_GLASSES, _LEAST_OBJECT, _LEAST_HAIR, _LEAST_FEATURE = 0.03, 0.006, 0.003, 0.0006
# The field is interpolated between cells, and regions are drawn to the nearest one.
_CELL_REACH = 2.2

_NOSE = (mesh.NOSE_RIDGE[3], *mesh.NOSE_BASE)


def with_covers_held(subject: Subject, vectors: Floats) -> Floats:
    """Exactly zero on what is held. Beside it the speed may grow only so fast, which bounds the stretch."""
    speed = np.maximum(lengths(vectors), np.float32(1e-6))
    return scaled(vectors, np.tanh(subject.remember(_speed_limit) / speed))


def find_covers(subject: Subject) -> None:
    """The part of holding that needs no vectors, so that it can be done while they are predicted."""
    subject.remember(_speed_limit)


def freedom(subject: Subject) -> Floats:
    """Height × width × 1, for movement that is added later: zero on what is held, and one away from it."""
    return smoothstep(subject.remember(_speed_limit) / (_FREE_SPEED * subject.grid.face_width))[..., None]


def from_neighbours(subject: Subject) -> Floats:
    """In cells. Where it is zero or less, any movement would change another face."""
    grid = subject.grid
    faces = polygons(grid, (hull(grid.grid_from_photo(face.points)) for face in subject.neighbours))
    return distance_to(faces) - np.float32(_CELL_REACH)


def _speed_limit(subject: Subject) -> Floats:
    grid, width = subject.grid, subject.grid.face_width
    from_features = distance_to(_features_in_view(subject)) / width
    deep = distance_to(~polygons(grid, [grid.points[list(mesh.OUTLINE)]])) > _DEEP * width
    hair = _hair(subject, deep) & (from_features > _FEATURE_ROOM)
    covers = _glasses_frame(subject) | _objects(subject, deep) | hair
    room = np.minimum(distance_to(covers) - _SAFETY * width, subject.remember(from_neighbours)).clip(0)
    # Distances have creases, which would show as kinks.
    room = np.minimum(2 * room, blurred(room, _SAFETY * width))
    # An eye behind glasses keeps its edit, and the outline gets no dent where a frame crosses it.
    limit: Floats = room * (_STEEP + (_GENTLE - _STEEP) * smoothstep(from_features / _STEEP_REACH))
    return limit


def _features_in_view(subject: Subject) -> Region:
    grid = subject.grid
    shown = likelihood(subject, Part.EYES, Part.GLASSES, Part.NOSE, Part.LIPS) > 0.3

    def in_view(outline: tuple[int, ...]) -> bool:
        box = Box.around(grid.points[list(outline)]) & grid.box
        return bool(shown[box.slices].sum() > _LEAST_FEATURE * grid.face_width**2)

    outlines = [outline for outline in (*mesh.EYES, _NOSE, mesh.OUTER_MOUTH) if in_view(outline)]
    # A brow under a fringe still moves, if its eye is in view.
    outlines += [brow for brow, eye in zip(mesh.BROWS, mesh.EYES, strict=True) if eye in outlines]
    return polygons(grid, [grid.points[list(outline)] for outline in outlines])


def _glasses_frame(subject: Subject) -> Region:
    """The rim of what the parser calls glasses."""
    grid, width = subject.grid, subject.grid.face_width
    chance = likelihood(subject, Part.GLASSES)
    # Wrinkles and shadows around the eyes can look a little like glasses.
    glasses = pieces_with(chance > 0.4, chance > 0.7, _LEAST_GLASSES * width**2)
    if not glasses.any():
        return glasses
    eyes = polygons(grid, [grid.points[list(eye)] for eye in mesh.EYES])
    lenses = lens_hulls(glasses, grid.points[mesh.NOSE_RIDGE[0], 0])
    whole = glasses | (lenses & (likelihood(subject, Part.GLASSES, Part.EYES, Part.BROWS) > 0.4))
    depth = distance_to(~(whole | eyes))
    # The rim is as wide as the thickest frame, unless that would take the eye's room.
    rim: Region = whole & (depth <= np.minimum(_THICKEST_FRAME * width, _RIM_PER_ROOM * distance_to(eyes)))
    # The arms are too thin for the parser. They go on from the outermost points.
    cells = np.argwhere(glasses)[:, ::-1]
    hinges = cells[[cells[:, 0].argmin(), cells[:, 0].argmax()]]
    arms = [hinge + _ARM * (side * width, width) for hinge, side in zip(hinges, (-1, 1), strict=True)]
    return rim | polygons(grid, arms)


def _objects(subject: Subject, deep: Region) -> Region:
    """Hands and other things. The parser's data calls some of them background or clothes."""
    chance = likelihood(subject, Part.OCCLUDER) + deep * likelihood(subject, Part.BACKGROUND, Part.CLOTHES)
    width = subject.grid.face_width
    found = pieces_with(chance > 0.12, chance > 0.55, _LEAST_OBJECT * width**2)
    # A hand is found in parts, since it has the colour of a face.
    return (
        distance_to(distance_to(found) > _FINGER_GAP * width) > _FINGER_GAP * width if found.any() else found
    )


def _hair(subject: Subject, deep: Region) -> Region:
    """Hair that lies over the face. Hair that only borders it goes along with the outline."""
    grid, width = subject.grid, subject.grid.face_width
    hair = likelihood(subject, Part.HAIR, Part.HAT) > 0.5
    over_face = pieces_with(hair & deep, hair & deep, _LEAST_HAIR * width**2)
    below_eyes = over_face.copy()
    below_eyes[: int(grid.points[list(mesh.OUTER_EYE_CORNERS), 1].max())] = False
    return over_face | (hair & (distance_to(below_eyes) < _LOCK_REACH * width))
