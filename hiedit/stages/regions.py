"""Regions of a face's grid, and distances in cells."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from hiedit.face.parts import Part
from hiedit.imaging.geometry import Floats
from hiedit.stages.grid import FaceGrid
from hiedit.stages.parsing import parts
from hiedit.stages.subject import Subject

Region = NDArray[np.bool_]

_SUBCELL_BITS = 4


def dots(grid: FaceGrid, points: Floats) -> Region:
    return polygons(grid, points[:, None])


def polygons(grid: FaceGrid, outlines: Iterable[Floats]) -> Region:
    drawn = np.zeros((grid.box.height, grid.box.width), np.uint8)
    for outline in outlines:
        cv2.fillPoly(drawn, [np.rint(outline * 2**_SUBCELL_BITS).astype(np.int32)], (1,), shift=_SUBCELL_BITS)
    return drawn > 0


def hull(points: Floats) -> Floats:
    return np.asarray(cv2.convexHull(points.astype(np.float32))[:, 0], np.float32)


def seen(subject: Subject, *shown: Part, above: float = 0.5) -> Region:
    """Where the parser finds any of these parts."""
    parsed = parts(subject)
    return subject.grid.resampled(parsed.of(*shown), parsed.view_from_photo) > above


def distance_to(region: Region) -> Floats:
    """Zero inside the region, and farther than any cell if it is empty."""
    farthest = np.float32(sum(region.shape))
    if not region.any():
        return np.full(region.shape, farthest)
    return np.asarray(
        cv2.distanceTransform((~region).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5), np.float32
    )


def without_specks(region: Region, least_area: float) -> Region:
    _, pieces, statistics, _ = cv2.connectedComponentsWithStats(region.view(np.uint8))
    large: Region = (statistics[:, cv2.CC_STAT_AREA] >= least_area)[pieces]
    return region & large


def blurred(plane: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(plane, (0, 0), sigma), np.float32)


def lengths(vectors: Floats) -> Floats:
    return np.asarray(cv2.magnitude(*cv2.split(vectors)), np.float32)
