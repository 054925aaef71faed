"""Portraits made from the examples, and measures of what an edit does around a face."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from hiedit.edit import Edit
from hiedit.editor import edit_photo, find_subjects
from hiedit.face import mesh
from hiedit.face.face import Face
from hiedit.face.parts import Part
from hiedit.imaging.field import carry_points
from hiedit.imaging.geometry import Affine, Box
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models
from hiedit.photo import Photo, read_photo
from hiedit.stages.flow import flowed
from hiedit.stages.learned import learned_vectors
from hiedit.stages.parsing import parts
from hiedit.stages.reshape import reshape
from hiedit.stages.shape import shape_vectors
from hiedit.stages.subject import Subject

ROOT = Path(__file__).parents[2]
SHARED_PHOTOS = ROOT.parent / "shared" / "photos"
MODELS = Models()


@dataclass(frozen=True, eq=False)
class Portrait:
    photo: Photo
    subject: Subject

    @classmethod
    def of(cls, pixels, face, neighbours=()):
        photo = Photo.from_array(pixels)
        return cls(photo, Subject(MODELS, Pyramid(photo.frame, photo.srgb), face, neighbours))

    @property
    def pixels(self):
        return self.photo.to_array()

    @property
    def face(self):
        return self.subject.face

    def reshaped(self, **strengths):
        return reshape(self.subject, [Edit(*edit) for edit in strengths.items()])

    def field(self, **strengths):
        return self.subject.grid.lift(self.reshaped(**strengths).vectors)

    def landed(self, **strengths):
        return carry_points([self.field(**strengths)], self.face.points)

    def changed(self, **strengths):
        """Which pixels the whole pipeline changes."""
        edited = edit_photo(self.photo, {self.subject: [Edit(*edit) for edit in strengths.items()]})
        return (edited.photo.to_array() != self.pixels).any(axis=2)

    def transformed(self, new_from_old, side):
        pixels = cv2.warpAffine(self.pixels, new_from_old.matrix, (side, side), flags=cv2.INTER_CUBIC)
        depths = self.face.mesh[:, 2] * new_from_old.scale
        return Portrait.of(pixels, Face(np.column_stack([new_from_old(self.face.points), depths]), 1.0))

    def centred(self, face_width, radians=0.0):
        """A square of three face widths."""
        side, centre = 3 * face_width, self.face.points.mean(axis=0)
        turn = Affine.similarity(face_width / self.face.width, radians)
        return self.transformed(Affine.shift(side / 2, side / 2) @ turn @ Affine.shift(*-centre), side)

    def showing(self, *shown):
        parsed = parts(self.subject)
        plane = cv2.warpAffine(
            parsed.of(*shown),
            parsed.view_from_photo.inverse.matrix,
            (self.photo.frame.width, self.photo.frame.height),
        )
        return plane > 0.5

    def hull(self):
        inside = np.zeros((self.photo.frame.height, self.photo.frame.width), np.uint8)
        return cv2.fillConvexPoly(inside, cv2.convexHull(np.rint(self.face.points).astype(np.int32)), 1) > 0

    def head(self):
        return self.hull() | self.showing(*set(Part) - {Part.BACKGROUND, Part.CLOTHES})

    def widths_from(self, region):
        distance = cv2.distanceTransform((~region).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        return distance / self.face.width


@cache
def portrait(path):
    photo = read_photo(path)
    return Portrait(photo, max(find_subjects(MODELS, photo), key=lambda subject: subject.face.width))


@cache
def example(name, face_width=500):
    return portrait(ROOT / "examples" / f"{name}.jpg").centred(face_width)


def on_grid(original, pitch=0.1):
    """The head alone, before a drawn grid. Also gives the pixels of the grid's lines."""
    head, pixels = original.head(), original.pixels
    ys, xs = np.indices(head.shape)
    step, thickness = round(pitch * original.face.width), max(round(original.face.width / 200), 1)
    columns, rows = (xs % step < thickness) & ~head, (ys % step < thickness) & ~head
    pixels[~head] = 225
    pixels[columns | rows] = 30
    return Portrait.of(pixels, original.face), columns, rows


def bend(field, columns, rows, face_width):
    """The farthest that a point of an upright or a level line leaves that line, in face widths."""
    worst, moving = 0.0, field.sample(Box(0, 0, *rows.shape[::-1])).any(axis=2)
    for axis, lines in enumerate((columns, rows)):
        points = np.argwhere(lines & moving)[:, ::-1]
        for some in _chunks(points):
            worst = max(worst, np.abs(carry_points([field], some) - some)[:, axis].max())
    return worst / face_width


def _chunks(points, size=30_000):
    return [points[start : start + size] for start in range(0, len(points), size)]


def iris_roundness(original, **strengths):
    """The shorter axis over the longer, of the source of a circle in what the lids leave of each iris."""
    field, points, ratios = original.field(**strengths), original.landed(**strengths), []
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    for iris, eye in zip(mesh.IRISES, mesh.EYES, strict=True):
        radius = np.linalg.norm(points[iris[1]] - points[iris[0]])
        rings = np.vstack([share * np.column_stack([np.cos(angles), np.sin(angles)]) for share in (0.4, 0.8)])
        circle, lids = points[iris[0]] + radius * rings, points[list(eye)].astype(np.float32)
        circle = circle[[cv2.pointPolygonTest(lids, point, True) > radius * 0.2 for point in circle.tolist()]]
        source = circle + field.at(circle)
        linear = np.linalg.lstsq(circle - circle.mean(axis=0), source - source.mean(axis=0))[0]
        longer, shorter = np.linalg.svd(linear, compute_uv=False)
        ratios.append(shorter / longer)
    return min(ratios)


def unprotected(original, **strengths):
    """The field as it would be with nothing held."""
    subject, edits = original.subject, [Edit(*edit) for edit in strengths.items()]
    return subject.grid.lift(flowed(shape_vectors(subject, edits) + learned_vectors(subject, edits)))


def with_glasses(original):
    """Also gives the pixels of the frame."""
    points, width = original.face.points, original.face.width
    left, right = (points[iris[0]] + (0, 0.015 * width) for iris in mesh.IRISES)
    across = (right - left) / np.linalg.norm(right - left) * width
    frame, thickness = np.zeros(original.pixels.shape[:2], np.uint8), round(0.018 * width)
    angle = np.degrees(np.arctan2(across[1], across[0]))
    for centre, side in ((left, -1), (right, 1)):
        cv2.ellipse(frame, (centre, (0.37 * width, 0.27 * width), angle), 1, thickness)
        for start, end in ((0.185, 0.28), (-0.185, -0.25)):
            ends = [np.rint(centre + side * reach * across).astype(int) for reach in (start, end)]
            cv2.line(frame, *ends, 1, thickness)
    pixels = original.pixels
    pixels[frame > 0] = (35, 25, 25)
    return Portrait.of(pixels, original.face), frame > 0


def farthest_move(field, region, face_width):
    """In face widths."""
    vectors = field.sample(Box(0, 0, *region.shape[::-1]))
    return np.linalg.norm(vectors[region], axis=1).max() / face_width


def growth(original, pair, **strengths):
    before, after = original.face.points[list(pair)], original.landed(**strengths)[list(pair)]
    return math.dist(*after) / math.dist(*before) - 1


LEARNED_MEASURES = {
    "big_nose": (64, 294),
    "smiling": (61, 291),
    "arched_eyebrows": (105, 33),
    "narrow_eyes": (159, 145),
}
BRICK_WALLS = ("man_brick_wall", "man_beard_glasses_bricks")
FRONTAL = (
    *BRICK_WALLS,
    *("elderly_woman_tilted", "iss_woman_floating_hair", "man_closeup", "man_curly_glasses", "man_graffiti"),
    *("man_turban_moustache", "nasa_man_blue_suit", "nasa_woman_portrait", "nasa_woman_spacesuit"),
    *("woman_hair_over_face", "woman_laughing"),
)
CLEARANCE = 0.03
"""In face widths from the head: lines count as beside the face from here, just past the head's own step."""


def shared(name):
    return portrait(SHARED_PHOTOS / f"{name}.jpg")
