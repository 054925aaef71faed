"""Whether a mouth is in plain enough view to be cut. The mesh guesses lips behind whatever hides them."""

from dataclasses import replace

import cv2
import numpy as np

from hiedit.face import mesh
from hiedit.face.landmarks import locate, square_around
from hiedit.face.parts import Part
from hiedit.imaging.geometry import Floats, hull
from hiedit.stages.mouth.light import CHEEKS_AND_NOSE
from hiedit.stages.mouth.lips import COLUMNS, mouth_view, tones_of, traced_lips
from hiedit.stages.parsing import parts
from hiedit.stages.subject import Subject

_STEEPEST_YAW = 35
_NARROWEST_MOUTH = 0.2
"""In face widths. The mesh underrates the yaw of a true profile, but its mouth shrinks."""
_LEAST_MOUTH, _MOST_COVER = 0.4, 0.12
"""Shares of the line between the lips."""
_ROOM_FROM_NEIGHBOURS = 0.2
"""In mouth widths."""
_FAINT = 0.22
_MOST_DRIFT = (0.014, 0.028)
"""For lips with no contrast, and for those that are only just faint."""
_RED_ENOUGH = 0.3
_WHITENESS = np.array([0.5, -1], np.float32)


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
    return "the mouth is covered or hard to make out" if _is_covered(subject) else None


def _is_covered(subject: Subject) -> bool:
    mouth, cover = _parsed_shares(subject)
    if mouth < _LEAST_MOUTH or cover > _MOST_COVER:
        return True
    # The parser takes some hands for lips. Faint lips are common too, but the mesh is sure of those.
    if (contrast := _contrast(subject)) >= _FAINT:
        return False
    return _is_partly_grey(subject) or _drift(subject) > float(np.interp(contrast, (0, _FAINT), _MOST_DRIFT))


def _tones_between(subject: Subject, first: Floats, second: Floats) -> Floats:
    """Rows × columns × (brightness, redness) between two curves, without the mouth's corners."""
    middle, xs = slice(COLUMNS // 7, -COLUMNS // 7), subject.remember(traced_lips).xs
    colours = subject.remember(mouth_view).at(xs[middle], np.linspace(first, second, 15)[:, middle])
    return np.asarray(cv2.blur(tones_of(colours), (7, 3)), np.float32)


def _contrast(subject: Subject) -> float:
    """How far the line or the opening between the lips stands out from them, along its faintest part."""
    lips = subject.remember(traced_lips)
    step = 0.02 * lips.width
    inside = _tones_between(subject, lips.upper, lips.lower)
    above = _tones_between(subject, lips.upper - 3 * step, lips.upper - step)
    below = _tones_between(subject, lips.lower + step, lips.lower + 4 * step)
    beside = np.array([above, below]).mean(axis=1)
    darker = beside[..., 0].mean(axis=0) - inside[..., 0].min(axis=0)
    whiter = (inside @ _WHITENESS).max(axis=0) - (beside @ _WHITENESS).max(axis=0)
    contrast = np.maximum(whiter, darker - 0.3) if lips.shows_teeth else darker
    return float(np.sort(contrast)[len(contrast) // 5])


def _is_partly_grey(subject: Subject) -> bool:
    """Whether a fifth of the lower lip has hardly any of the cheeks' red."""
    lips = subject.remember(traced_lips)
    redness = _tones_between(subject, lips.lower, lips.lower + 0.12 * lips.width)[..., 1].max(axis=0)
    skin = float(tones_of(subject.crop[CHEEKS_AND_NOSE].mean(axis=(0, 1)) / 255)[1])
    return skin > _RED_ENOUGH and bool(np.mean(np.abs(redness) < 0.25 * skin) > 0.2)


def _drift(subject: Subject) -> float:
    """How far the mesh's lips move when it looks again from another angle, in face widths."""
    face, square, lips = subject.face, square_around(subject.face), [*mesh.OUTER_MOUTH, *mesh.INNER_MOUTH]
    tilted = replace(square, side=1.12 * square.side, radians=square.radians + 0.15)
    again = locate(subject.models, subject.pyramid, tilted, most_passes=1)
    if again is None:
        return np.inf
    return float(np.linalg.norm(again.points[lips] - face.points[lips], axis=1).mean()) / face.width


def _parsed_shares(subject: Subject) -> tuple[float, float]:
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
