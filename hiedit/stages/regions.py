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


def likelihood(subject: Subject, *shown: Part) -> Floats:
    """The parser's probability that a cell shows any of these parts."""
    parsed = parts(subject)
    return subject.grid.resampled(parsed.of(*shown), parsed.view_from_photo)


def distance_to(region: Region) -> Floats:
    """Zero inside the region, and farther than any cell if it is empty."""
    farthest = np.float32(sum(region.shape))
    if not region.any():
        return np.full(region.shape, farthest)
    return np.asarray(
        cv2.distanceTransform((~region).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5), np.float32
    )


def pieces_with(region: Region, core: Region, least_cells: float) -> Region:
    """The connected pieces of `region` that hold this many cells of `core`."""
    if core.sum() < least_cells:
        return np.zeros_like(region)
    count, numbers = cv2.connectedComponents(region.view(np.uint8))
    pieces = np.asarray(numbers, np.int32)
    kept: Region = (np.bincount(pieces[core & region], minlength=count) >= least_cells)[pieces]
    return kept


def lengths(vectors: Floats) -> Floats:
    return np.asarray(cv2.magnitude(*cv2.split(vectors)), np.float32)
