"""Holds still what is in front of a face and no part of it: glasses, hands, hair and other faces."""

from dataclasses import dataclass

import numpy as np

from hiedit.face import mesh
from hiedit.face.parts import Part, lens_hulls
from hiedit.imaging.geometry import Box, Floats
from hiedit.stages.grid import smoothstep
from hiedit.stages.regions import Region, blurred, distance_to, hull, lengths, polygons, seen, without_specks
from hiedit.stages.subject import Subject

# Lengths are in face widths, and areas in their squares.
_STEEP, _GENTLE, _STEEP_REACH, _FREE_SPEED = 0.6, 0.28, 0.15, 0.025
_FRAME_INSIDE, _SAFETY, _EYE_REACH = 0.028, 0.008, 0.11
_LEAST_GLASSES, _LEAST_OBJECT, _LEAST_HAIR, _LEAST_FEATURE = 0.015, 0.006, 0.003, 0.0006
_DEEP, _LOCK_REACH, _FEATURE_ROOM = 0.1, 0.22, 0.035
# The field is interpolated between cells, and regions are drawn to the nearest one.
_CELL_REACH = 2.2


@dataclass(frozen=True)
class _Feature:
    outline: tuple[int, ...]
    shown_by: Part
    shown_within: tuple[int, ...]
    """The feature is in view if the parser finds `shown_by` inside these points."""


_NOSE = (mesh.NOSE_RIDGE[3], *mesh.NOSE_BASE)
_FEATURES = (
    *(_Feature(eye, Part.EYES, eye) for eye in mesh.EYES),
    # A brow under a fringe still moves, if its eye is in view.
    *(_Feature(brow, Part.EYES, eye) for brow, eye in zip(mesh.BROWS, mesh.EYES, strict=True)),
    *(_Feature(brow, Part.BROWS, brow) for brow in mesh.BROWS),
    _Feature(_NOSE, Part.NOSE, _NOSE),
    _Feature(mesh.OUTER_MOUTH, Part.LIPS, mesh.OUTER_MOUTH),
)


def with_covers_held(subject: Subject, vectors: Floats) -> Floats:
    """Exactly zero on what is held. Beside it the speed may grow only so fast, which bounds the stretch."""
    speed = np.maximum(lengths(vectors), np.float32(1e-6))
    held: Floats = vectors * np.tanh(subject.remember(speed_limit) / speed)[..., None]
    return held


def freedom(subject: Subject) -> Floats:
    """Height × width × 1, for movement that is added later: zero on what is held, and one away from it."""
    return smoothstep(subject.remember(speed_limit) / (_FREE_SPEED * subject.grid.face_width))[..., None]


def speed_limit(subject: Subject) -> Floats:
    width = subject.grid.face_width
    from_features = distance_to(_features_in_view(subject)) / width
    held = _glasses_frame(subject) | _objects(subject) | (_hair(subject) & (from_features > _FEATURE_ROOM))
    room = np.minimum(
        distance_to(held) - _SAFETY * width, distance_to(_neighbours(subject)) - _CELL_REACH
    ).clip(0)
    # Distances have creases, which would show as kinks.
    room = np.minimum(2 * room, blurred(room, _SAFETY * width))
    # Steep at a feature, so that an eye behind glasses keeps its edit, and gentle where it would dent the outline.
    return room * (_STEEP + (_GENTLE - _STEEP) * smoothstep(from_features / _STEEP_REACH))


def _features_in_view(subject: Subject) -> Region:
    grid = subject.grid
    shown = {part: seen(subject, part, above=0.3) for part in {feature.shown_by for feature in _FEATURES}}
    outlines = [
        grid.points[list(feature.outline)]
        for feature in _FEATURES
        if shown[feature.shown_by][
            (Box.around(grid.points[list(feature.shown_within)]) & grid.box).slices
        ].sum()
        > _LEAST_FEATURE * grid.face_width**2
    ]
    return polygons(grid, outlines)


def _glasses_frame(subject: Subject) -> Region:
    """The rim of what the parser calls glasses, and all of a lens that no eye shows through."""
    grid, width = subject.grid, subject.grid.face_width
    glasses = without_specks(seen(subject, Part.GLASSES, above=0.4), _LEAST_GLASSES * width**2)
    if not glasses.any():
        return glasses
    eyes = seen(subject, Part.EYES, above=0.25)
    # Where a brow and the frame cross, the parser may name the brow.
    lenses = lens_hulls(glasses, grid.points[mesh.NOSE_RIDGE[0], 0])
    whole = glasses | (lenses & seen(subject, Part.GLASSES, Part.EYES, Part.BROWS, above=0.4))
    clear = (distance_to(~whole) > _FRAME_INSIDE * width) & (distance_to(eyes) < _EYE_REACH * width)
    return whole & ~clear & ~eyes


def _objects(subject: Subject) -> Region:
    """Hands and other things. The parser's data calls some of them background or clothes."""
    unknown = seen(subject, Part.OCCLUDER, Part.BACKGROUND, Part.CLOTHES) & subject.remember(_deep_in_face)
    return without_specks(seen(subject, Part.OCCLUDER) | unknown, _LEAST_OBJECT * subject.grid.face_width**2)


def _hair(subject: Subject) -> Region:
    """Hair that lies over the face. Hair that only borders it goes along with the outline."""
    grid, width = subject.grid, subject.grid.face_width
    hair = seen(subject, Part.HAIR, Part.HAT)
    over_face = without_specks(hair & subject.remember(_deep_in_face), _LEAST_HAIR * width**2)
    below_eyes = over_face.copy()
    below_eyes[: max(int(grid.points[list(mesh.OUTER_EYE_CORNERS), 1].max()), 0)] = False
    return over_face | (hair & (distance_to(below_eyes) < _LOCK_REACH * width))


def _deep_in_face(subject: Subject) -> Region:
    grid = subject.grid
    return distance_to(~polygons(grid, [grid.points[list(mesh.OUTLINE)]])) > _DEEP * grid.face_width


def _neighbours(subject: Subject) -> Region:
    grid = subject.grid
    return polygons(grid, (hull(grid.grid_from_photo(face.points)) for face in subject.neighbours))
