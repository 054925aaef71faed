"""Follows vectors as a flow. Paths of a flow never cross, so the picture does not fold."""

import cv2
import numpy as np

from hiedit.imaging.geometry import Box, Floats, pixel_centres

LEAST_DETERMINANT = 0.04
"""Below this, a stretch is as bad as a fold."""

_HALVINGS = 5


def moving_box(vectors: Floats) -> Box:
    """Holds every cell that moves, and the still ones next to them."""
    moving = (vectors[..., 0] != 0) | (vectors[..., 1] != 0)
    return Box(*cv2.boundingRect(moving.view(np.uint8))).grown(1) & Box(0, 0, *moving.shape[::-1])


def flowed(vectors: Floats) -> Floats:
    """Where each cell gets to in unit time, by scaling and squaring. A cell with no vector stays exactly."""
    box = moving_box(vectors)
    xs, ys = cv2.split(pixel_centres(box.relative_to(box)))
    planes = cv2.split(vectors[box.slices] / np.float32(2**_HALVINGS))
    for _ in range(_HALVINGS):
        reached_x, reached_y = xs + planes[0], ys + planes[1]
        planes = [plane + cv2.remap(plane, reached_x, reached_y, cv2.INTER_LINEAR) for plane in planes]
    total = np.zeros_like(vectors)
    total[box.slices] = cv2.merge(planes)
    return total


def least_determinant(vectors: Floats) -> float:
    """The Jacobian's lowest value anywhere, also between cells: a bilinear field has it at a corner."""
    box = moving_box(vectors)
    if min(box.width, box.height) < 2:
        return 1.0
    xs, ys = cv2.split(vectors[box.slices] + pixel_centres(box.relative_to(box)))
    (x_down, x_across), (y_down, y_across) = (
        (np.diff(plane, axis=0), np.diff(plane, axis=1)) for plane in (xs, ys)
    )
    ends = (slice(None, -1), slice(1, None))
    return min(
        float((x_across[rows] * y_down[:, columns] - y_across[rows] * x_down[:, columns]).min())
        for rows in ends
        for columns in ends
    )
