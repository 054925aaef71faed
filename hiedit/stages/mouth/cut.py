"""The field that parts or closes the lips. It moves pixels only up and down the face, column by column."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from hiedit.face import mesh
from hiedit.imaging.field import WarpField
from hiedit.imaging.geometry import Affine, Box, Floats, hull
from hiedit.stages.grid import OUTLINE_MARGIN, FaceGrid, smoothstep
from hiedit.stages.mouth.lips import COLUMNS
from hiedit.stages.mouth.motion import Motion
from hiedit.stages.regions import Region

# In mouth widths.
_SPREAD, _SPREAD_WITHIN, _PAST_CORNERS, _FREE_WITHIN, _CHIN_REACH = 0.11, 0.2, 0.6, 0.15, 0.42
_RIGID_SHARE_OF_UPPER_LIP, _RIGID_SHARE_OF_LOWER_LIP = 0.25, 0.7
_FARTHEST_UP = 0.5
_FINE_BORDER = 3
"""In cells."""


@dataclass(frozen=True, eq=False)
class Cut:
    """Everything here is on the grid, after the smooth field has moved the face."""

    grid: FaceGrid
    smooth: Floats
    points: Floats
    motion: Motion
    room: Floats
    """From 0 to 1 in each cell: how much of the movement the margin and other faces allow."""
    freedom: Floats
    """The same for things in front of the face, which hold all but the lips themselves."""

    def fields(self) -> tuple[WarpField, ...]:
        """The face's field on its grid, and what that misses along the lips at the photo's resolution."""
        grid, photo_from_grid = self.grid, self.grid.grid_from_photo.inverse
        coarse = self.smooth.copy()
        coarse[self._reach.slices] = self._vectors(*_nodes(self._reach, 1), self._coarse_shift)
        # Subdividing whole cells lets the fine field cancel the coarse one's ramp across the cut exactly.
        steps = math.ceil(photo_from_grid.scale - 0.3)
        if steps <= 1:
            return (grid.lift(coarse),)
        box = Box.around(self.motion.after.outline).grown(_FINE_BORDER) & grid.box
        xs, ys = _nodes(box, steps)
        missed = self._vectors(xs, ys, self._shift(xs, ys)) - sampled(coarse, xs, ys)
        missed[[0, -1]] = missed[:, [0, -1]] = 0
        grid_from_fine = Affine.shift(box.x, box.y) @ Affine.similarity(1 / steps, 0)
        return grid.lift(coarse), WarpField(missed, grid_from_fine).carried(photo_from_grid)

    def _vectors(self, xs: Floats, ys: Floats, shift: Floats) -> Floats:
        """Of the cut and the smooth field together, at each of the columns `xs` and rows `ys`."""
        vectors = sampled(self.smooth, xs, ys + shift)
        vectors[..., 1] += shift
        return vectors

    def least_stretch(self) -> float:
        """Input rows per output row, outside the mouth. At or below 0, the picture folds."""
        xs, ys = _nodes(self._reach, 1)
        after = self.motion.after
        upper, lower = (np.interp(xs, after.xs, curve) for curve in (after.upper, after.lower))
        outside = (ys[1:] < upper) | (ys[:-1] > lower)
        return 1 + float(np.diff(self._coarse_shift, axis=0)[outside].min(initial=0))

    @cached_property
    def _reach(self) -> Box:
        top = int(self.motion.after.upper.min() - _FARTHEST_UP * self.motion.after.width)
        return Box(*cv2.boundingRect((self.room > 0).view(np.uint8))).grown(1) & Box.between(
            0, max(top, 0), self.grid.box.right, self.grid.box.bottom
        )

    @cached_property
    def _coarse_shift(self) -> Floats:
        return self._shift(*_nodes(self._reach, 1))

    def _shift(self, xs: Floats, ys: Floats) -> Floats:
        after, width = self.motion.after, self.motion.after.width
        columns, moves = self._moves
        places = [np.interp(xs, after.xs, curve).astype(np.float32) for curve in after.curves]
        *shifts, spread_upper, spread_lower = (
            np.interp(xs, columns, move).astype(np.float32) for move in moves
        )
        shift = np.broadcast_to(shifts[0], (len(ys), len(xs))).copy()
        for number in range(3):
            span = np.maximum(places[number + 1] - places[number], np.float32(1e-4))
            shift += ((ys - places[number]) / span).clip(0, 1) * (shifts[number + 1] - shifts[number])

        above = places[0] - ys
        outside = np.maximum(above, ys - places[3]).clip(min=0)
        spread = np.where(above > 0, spread_upper, spread_lower)
        within = max(_SPREAD_WITHIN * width, 4 * float(np.abs(moves[[0, 3]] - moves[4:]).max()))
        shift += (spread - shift) * smoothstep(outside / within)

        if self.motion.thinning:
            height = max(self._upper_lip, 0.05 * width)
            across = (1 - (2 * (xs - after.xs[0]) / width - 1) ** 2).clip(min=0).astype(np.float32)
            shift -= self.motion.thinning * height * smoothstep(across) * smoothstep(above / height)

        rigid, reach = self._ease(above > 0)
        eased = smoothstep((outside - rigid) / reach)
        shift += (np.where(above > 0, 0, self._jaw(xs)) - shift) * eased
        held = (1 - sampled(self.freedom, xs, ys)) * smoothstep(outside / (_FREE_WITHIN * width))
        total: Floats = shift * (1 - held) * sampled(self.room, xs, ys)
        return total

    @cached_property
    def _moves(self) -> tuple[Floats, Floats]:
        """Columns that reach past the corners, and in them the shift of each curve.

        Two more rows give the lips' shifts as the skin further off follows them, with no kink at the corners.
        """
        after, more, sigma = self.motion.after, COLUMNS - 1, _SPREAD * (COLUMNS - 1)
        across = np.linspace(-1, 2, COLUMNS + 2 * more)
        moves = np.pad(self.motion.before.curves - after.curves, ((0, 0), (more, more)), "edge")
        moves *= smoothstep(1 - (np.abs(across - 0.5) - 0.5) / _PAST_CORNERS)
        spread = cv2.GaussianBlur(moves[[0, 3]], (2 * round(2.5 * sigma) + 1, 1), sigma)
        return after.xs[0] + across * after.width, np.vstack([moves, spread])

    @property
    def _upper_lip(self) -> float:
        """Its height in the middle."""
        height = self.motion.before.upper[COLUMNS // 2] - self.points[mesh.UPPER_LIP_OUTER[5], 1]
        return float(np.clip(height, 0, 0.4 * self.motion.after.width))

    def _ease(self, above: Region) -> tuple[Floats, Floats]:
        """How far from its edge a lip moves as one piece, and over what distance its movement then ends."""
        before, after, points = self.motion.before, self.motion.after, self.points
        middle = COLUMNS // 2
        bottom = points[mesh.LOWER_LIP_OUTER[5], 1]
        # Lips that a smile had drawn thin fill out again as they close.
        firm = 1 if after.gap > before.gap else 0.25
        rigid_upper = firm * _RIGID_SHARE_OF_UPPER_LIP * self._upper_lip
        rigid_lower = firm * _RIGID_SHARE_OF_LOWER_LIP * max(bottom - before.lower[middle], 0)
        falls, rises = (after.upper - before.upper).max(), (before.lower - after.lower).max()
        to_nose = after.upper[middle] - points[mesh.NOSE_BASE[4], 1] + 0.04 * after.width
        reach_upper = max(to_nose - rigid_upper, 0.12 * after.width, 2.2 * falls)
        reach_upper = min(reach_upper, _FARTHEST_UP * after.width - rigid_upper)
        reach_lower = max(_CHIN_REACH * after.width, 2.5 * (rises + self.motion.jaw))
        rigid = np.where(above, np.float32(rigid_upper), np.float32(rigid_lower))
        return rigid, np.where(above, np.float32(reach_upper), np.float32(reach_lower))

    def _jaw(self, xs: Floats) -> Floats:
        """The jaw swings about its hinges, so its sides move less than the chin."""
        after, outline = self.motion.after, self.points[list(mesh.OUTLINE), 0]
        quarter = after.width / 4
        left = (xs - outline.min()) / max(after.xs[0] + quarter - outline.min(), quarter)
        right = (outline.max() - xs) / max(outline.max() - after.xs[-1] + quarter, quarter)
        return (-self.motion.jaw * smoothstep(np.minimum(left, right))).astype(np.float32)


def room_for(grid: FaceGrid, points: Floats, jaw: float, from_neighbours: Floats) -> Floats:
    """One on the face with its jaw moved, falling to zero over the narrowest strip that will not crease."""
    chin = points[points[:, 1] > points[mesh.LOWER_LIP_OUTER[5], 1]]
    outline = hull(np.vstack([points, chin + np.array([0, jaw])]))
    strip = max(1.2 * jaw, -2.5 * jaw, 0.045 * grid.face_width)
    near = smoothstep(np.minimum(1 - grid.distance_from(outline) / strip, from_neighbours / strip))
    return np.minimum(near, 5 * grid.fade(OUTLINE_MARGIN)[..., 0])


def _nodes(box: Box, steps: int) -> tuple[Floats, Floats]:
    """A row of xs and a column of ys, `steps` to a cell."""
    xs = box.x + np.arange((box.width - 1) * steps + 1, dtype=np.float32) / steps
    ys = box.y + np.arange((box.height - 1) * steps + 1, dtype=np.float32) / steps
    return xs, ys[:, None]


def sampled(cells: Floats, xs: Floats, ys: Floats) -> Floats:
    """Bilinear, at places that broadcast to two dimensions. OpenCV is exact only one channel at a time."""
    columns, rows = (np.ascontiguousarray(one, np.float32) for one in np.broadcast_arrays(xs, ys))
    planes = [
        cv2.remap(plane, columns, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        for plane in cv2.split(cells)
    ]
    return np.asarray(cv2.merge(planes), np.float32)
