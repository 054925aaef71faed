"""What each control promises, as a measure on the landmarks, in the face's own upright frame."""

from dataclasses import dataclass

import numpy as np

from hiedit.face import mesh
from hiedit.imaging.field import carry_points

EYES = [*mesh.EYES[0], *mesh.EYES[1], 468, 473]
BROWS = [*mesh.BROWS[0], *mesh.BROWS[1]]
NOSE = [*mesh.NOSE_RIDGE, *mesh.NOSE_BASE, 48, 278, 122, 351, 196, 419, 220, 440]
MOUTH = [*mesh.OUTER_MOUTH, *mesh.INNER_MOUTH]
OUTLINE = list(mesh.OUTLINE)
PARTS = (EYES, BROWS, NOSE, MOUTH, OUTLINE)
ACROSS, DOWN = 0, 1


@dataclass(frozen=True)
class Measure:
    part: list[int]
    axis: int
    left: tuple[int, int]
    """It runs from the first point to the second, and grows with the strength."""
    right: tuple[int, int] | None = None

    def change(self, before, after, pair):
        start, end = pair
        growth = (after[end] - after[start] - before[end] + before[start])[self.axis]

        return growth / np.linalg.norm(before[end] - before[start])


MEASURES = {
    "eye_size": Measure(EYES, ACROSS, (33, 133), (362, 263)),
    "eye_height": Measure(EYES, DOWN, (159, 145), (386, 374)),
    "eye_width": Measure(EYES, ACROSS, (33, 133), (362, 263)),
    "eye_tilt": Measure(EYES, DOWN, (33, 133), (263, 362)),
    "eye_distance": Measure(EYES, ACROSS, (468, 168), (168, 473)),
    "eye_position": Measure(EYES, DOWN, (468, 2), (473, 2)),
    "gaze_horizontal": Measure(EYES, ACROSS, (33, 468), (362, 473)),
    "gaze_vertical": Measure(EYES, DOWN, (468, 133), (473, 362)),
    "brow_height": Measure(BROWS, DOWN, (105, 33), (334, 263)),
    "brow_arch": Measure(BROWS, DOWN, (105, 107), (334, 336)),
    "brow_tilt": Measure(BROWS, DOWN, (70, 107), (300, 336)),
    "brow_distance": Measure(BROWS, ACROSS, (107, 9), (9, 336)),
    "brow_thickness": Measure(BROWS, DOWN, (105, 52), (334, 282)),
    "brow_length": Measure(BROWS, ACROSS, (70, 107), (336, 300)),
    "nostril_width": Measure(NOSE, ACROSS, (64, 2), (2, 294)),
    "nostril_height": Measure(NOSE, DOWN, (64, 0), (294, 0)),
    "mouth_corners": Measure(MOUTH, DOWN, (61, 17), (291, 17)),
    "cheekbones": Measure(OUTLINE, ACROSS, (234, 6), (6, 454)),
    "cheeks": Measure(OUTLINE, ACROSS, (132, 0), (0, 361)),
    "jawline": Measure(OUTLINE, ACROSS, (172, 17), (17, 397)),
    "nose_size": Measure(NOSE, DOWN, (168, 2)),
    "nose_width": Measure(NOSE, ACROSS, (64, 294)),
    "nose_height": Measure(NOSE, DOWN, (168, 2)),
    "nose_position": Measure(NOSE, DOWN, (2, 152)),
    "nose_tip": Measure(NOSE, DOWN, (4, 0)),
    "nose_tip_width": Measure(NOSE, ACROSS, (220, 440)),
    "nose_bridge": Measure(NOSE, ACROSS, (122, 351)),
    "mouth_width": Measure(MOUTH, ACROSS, (61, 291)),
    "mouth_height": Measure(MOUTH, DOWN, (0, 17)),
    "mouth_position": Measure(MOUTH, DOWN, (13, 152)),
    "upper_lip": Measure(MOUTH, DOWN, (0, 13)),
    "lower_lip": Measure(MOUTH, DOWN, (14, 17)),
    "lip_size": Measure(MOUTH, DOWN, (0, 17)),
    "face_width": Measure(OUTLINE, ACROSS, (234, 454)),
    "forehead": Measure(OUTLINE, DOWN, (10, 9)),
    "forehead_width": Measure(OUTLINE, ACROSS, (54, 284)),
    "chin_height": Measure(OUTLINE, DOWN, (17, 152)),
    "chin_width": Measure(OUTLINE, ACROSS, (149, 378)),
}


def carried(subject, vectors):
    """The landmarks on the grid, after the edit."""
    return subject.grid.grid_from_photo(carry_points([subject.grid.lift(vectors)], subject.face.points))


def asymmetry(points):
    pairs = [
        (33, 263),
        (133, 362),
        (105, 334),
        (107, 336),
        (64, 294),
        (61, 291),
        (172, 397),
        (234, 454),
        (4, 4),
    ]
    left, right = (points[list(side)] for side in zip(*pairs, (152, 152), (10, 10), strict=True))
    normal = (right - left).sum(axis=0) / np.linalg.norm((right - left).sum(axis=0))
    mirrored = right - 2 * np.outer((right - (left + right).mean(axis=0) / 2) @ normal, normal)
    return np.linalg.norm(mirrored - left, axis=1).mean()


def effect(name, before, after):
    """The measure's changes, and how far the other parts move against the control's own."""
    if name == "symmetry":
        return [1 - asymmetry(after) / asymmetry(before)], 0.0
    base, _, side = name.rpartition("_")
    measure = MEASURES[base if side in ("left", "right") else name]
    pairs = {"left": [measure.left], "right": [measure.right]}.get(side, [measure.left, measure.right])
    distances = np.linalg.norm(after - before, axis=1)
    others = [point for part in PARTS if part is not measure.part for point in part]
    if side in ("left", "right"):
        beyond = (before[:, 0] - before[list(mesh.NOSE_RIDGE), 0].mean()) * (1 if side == "left" else -1)
        others += [point for point in measure.part if beyond[point] > 0.1 * (before[454, 0] - before[234, 0])]
    changes = [measure.change(before, after, pair) for pair in pairs if pair]
    return changes, distances[others].max() / max(distances[measure.part].max(), 1e-9)
