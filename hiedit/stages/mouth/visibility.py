"""Whether a mouth is in plain enough view to be cut. The mesh guesses lips behind whatever hides them."""

import cv2
import numpy as np

from hiedit.face import mesh
from hiedit.face.parts import Part
from hiedit.imaging.geometry import Floats
from hiedit.stages.mouth.lips import traced_lips
from hiedit.stages.parsing import parts
from hiedit.stages.regions import hull
from hiedit.stages.subject import Subject

_STEEPEST_YAW = 35
_NARROWEST_MOUTH = 0.2
"""In face widths. The mesh underrates the yaw of a true profile, but its mouth shrinks."""
_LEAST_MOUTH, _MOST_COVER = 0.4, 0.12
"""Shares of the line between the lips."""
_ROOM_FROM_NEIGHBOURS = 0.2
"""In mouth widths."""


def obstacle(subject: Subject) -> str | None:
    grid = subject.grid
    left, right = grid.points[list(mesh.MOUTH_CORNERS), 0]
    if abs(subject.face.pose.yaw) > _STEEPEST_YAW or right - left < _NARROWEST_MOUTH * grid.face_width:
        return "the face is in steep profile"
    outline, frame = subject.face.points[list(mesh.OUTER_MOUTH)], subject.pyramid.frame
    if (outline < 0).any() or (outline > (frame.width - 1, frame.height - 1)).any():
        return "the photo's edge cuts the mouth"
    room = _ROOM_FROM_NEIGHBOURS * (right - left) / grid.grid_from_photo.scale
    for neighbour in subject.neighbours:
        other = hull(neighbour.points)
        if any(cv2.pointPolygonTest(other, point, True) > -room for point in outline.tolist()):
            return "another face is against the mouth"
    mouth, cover = evidence(subject)
    return "something covers the mouth" if mouth < _LEAST_MOUTH or cover > _MOST_COVER else None


def evidence(subject: Subject) -> tuple[float, float]:
    """Along how much of the lips the parser sees a mouth, and along how much a thing in front of it."""
    lips, parsed = subject.remember(traced_lips), parts(subject)
    view_from_grid = parsed.view_from_photo @ subject.grid.grid_from_photo.inverse
    rows = np.linspace(lips.upper - 0.05 * lips.width, lips.lower + 0.08 * lips.width, 9)
    places = view_from_grid(np.dstack(np.broadcast_arrays(lips.xs, rows))[:, 6:-6]).astype(np.float32)

    def along(*shown: Part) -> Floats:
        return np.asarray(cv2.remap(parsed.of(*shown), places, None, cv2.INTER_LINEAR), np.float32)

    mouth = along(Part.LIPS, Part.INNER_MOUTH).max(axis=0) > 0.4
    cover = along(Part.OCCLUDER, Part.CLOTHES, Part.HAT, Part.BACKGROUND).mean(axis=0) > 0.5
    return float(mouth.mean()), float(cover.mean())
