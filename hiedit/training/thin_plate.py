"""The thin-plate spline by which the paper's landmark model makes a field of its points."""

import numpy as np

from hiedit.face.alignment import CROP_SIZE
from hiedit.imaging.geometry import Box, Floats, pixel_centres

_CROP = Box(0, 0, CROP_SIZE, CROP_SIZE)
# Closed lips and lids put two points on one spot.
_SLACK = 1.0


def thin_plate_field(points: Floats, landed: Floats) -> Floats:
    """The backward field on the crop that takes `points` to `landed` and holds the crop's corners."""
    knots = np.vstack([landed, _CROP.corners]).astype(np.float32)

    def basis(places: Floats) -> Floats:
        squared = (places[:, :1] - knots[:, 0]) ** 2 + (places[:, 1:] - knots[:, 1]) ** 2
        return np.hstack([squared * np.log(squared + 1e-9) / 2, places, np.ones_like(places[:, :1])])

    rows = basis(knots) + _SLACK * np.eye(len(knots), len(knots) + 3)
    system = np.vstack([rows, np.hstack([rows[:, -3:].T, np.zeros((3, 3))])])
    weights = np.linalg.solve(system, np.pad(points - landed, ((0, len(system) - len(points)), (0, 0))))
    field = basis(pixel_centres(_CROP).reshape(-1, 2)) @ weights
    return np.asarray(field.reshape(CROP_SIZE, CROP_SIZE, 2), np.float32)
