"""Finds the edges of the lips on the pixels, where the mesh only comes near them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from hiedit.face import mesh
from hiedit.imaging.geometry import Affine, Floats
from hiedit.stages.grid import smoothstep
from hiedit.stages.subject import Subject

COLUMNS = 97
_SHARES = np.linspace(-1, 1, 29)[:, None]
"""The heights at which a curve is looked for, as shares of the search's reach."""

# Lengths are in mouth widths.
_VIEW_SIZE, _VIEW_SPAN = 384, 1.6
_SEARCH, _THINNEST_TEETH = 0.056, 0.004
_CLOSED_BELOW, _SLIT_BELOW, _GAPE_FROM = 0.022, 0.06, 0.14
_SEAM_HALF_WIDTH, _INTO_LIP = 0.005, 0.006


@dataclass(frozen=True, eq=False)
class MouthView:
    """The unedited mouth, upright and at one size."""

    pixels: Floats
    view_from_grid: Affine

    def softened(self) -> MouthView:
        """For sampling at half its resolution."""
        return MouthView(
            np.asarray(cv2.GaussianBlur(self.pixels, (3, 3), 0.7), np.float32), self.view_from_grid
        )

    def at(self, xs: Floats, ys: Floats) -> Floats:
        """The colours at a two-dimensional array of places on the grid."""
        places = np.dstack(np.broadcast_arrays(xs, ys)).astype(np.float32)
        in_view = cv2.transform(places, self.view_from_grid.matrix)
        return np.asarray(cv2.remap(self.pixels, in_view, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE))


def mouth_view(subject: Subject) -> MouthView:
    points = subject.grid.points
    lips = points[list(mesh.OUTER_MOUTH)]
    centre, span = (lips.min(axis=0) + lips.max(axis=0)) / 2, _VIEW_SPAN * np.ptp(lips, axis=0).max()
    middle = Affine.shift(_VIEW_SIZE / 2, _VIEW_SIZE / 2)
    view_from_grid = middle @ Affine.similarity(_VIEW_SIZE / span, 0) @ Affine.shift(*-centre)
    pixels = subject.pyramid.view(view_from_grid @ subject.grid.grid_from_photo, _VIEW_SIZE)
    return MouthView(pixels / np.float32(255), view_from_grid)


@dataclass(frozen=True, eq=False)
class Lips:
    """Four curves on the face's grid, in order down it, with a height in each of the columns `xs`."""

    xs: Floats
    upper: Floats
    """The lower edge of the upper lip."""
    tear_top: Floats
    tear_bottom: Floats
    """A mouth opens by drawing out the strip between these two. What lies beside it is its own teeth."""
    lower: Floats

    @property
    def curves(self) -> Floats:
        return np.array([self.upper, self.tear_top, self.tear_bottom, self.lower])

    @property
    def width(self) -> float:
        return float(self.xs[-1] - self.xs[0])

    @property
    def gap(self) -> float:
        return float((self.lower - self.upper)[COLUMNS // 3 : -COLUMNS // 3].mean())

    @property
    def shows_teeth(self) -> bool:
        return bool((self.tear_top - self.upper).max() > _THINNEST_TEETH * self.width)

    @property
    def all_points(self) -> Floats:
        return np.vstack([*map(self.points, self.curves)])

    @property
    def outline(self) -> Floats:
        return np.vstack([self.points(self.upper), self.points(self.lower)])

    def through(self, points: Floats) -> Lips:
        """The same lips, given where `all_points` have gone."""
        curves = points.reshape(4, COLUMNS, 2)
        xs = np.linspace(curves[0, 0, 0], curves[0, -1, 0], COLUMNS)
        return Lips(xs, *np.maximum.accumulate([heights(curve, xs) for curve in curves]))

    def points(self, curve: Floats) -> Floats:
        return np.column_stack([self.xs, curve])


def is_open(subject: Subject) -> bool:
    points = subject.face.points
    gap = math.dist(points[mesh.UPPER_LIP_INNER[5]], points[mesh.LOWER_LIP_INNER[5]])
    return gap > _CLOSED_BELOW * math.dist(*points[list(mesh.MOUTH_CORNERS)])


def traced_lips(subject: Subject) -> Lips:
    view, points = subject.remember(mouth_view), subject.grid.points
    corners = points[list(mesh.MOUTH_CORNERS)]
    xs = np.linspace(corners[0, 0], corners[1, 0], COLUMNS)
    width = float(xs[-1] - xs[0])
    upper, lower, top, bottom = (
        smoothed(heights(np.vstack([corners[0], points[list(curve[1:-1])], corners[1]]), xs), 0.02)
        for curve in (mesh.UPPER_LIP_INNER, mesh.LOWER_LIP_INNER, mesh.UPPER_LIP_OUTER, mesh.LOWER_LIP_OUTER)
    )
    taper = smoothstep((1 - np.abs(np.linspace(-1, 1, COLUMNS))) / 0.2) * width
    colours = _Colours.of(view, xs, (top, upper, lower, bottom))
    gap = (lower - upper)[COLUMNS // 2] / width
    if not is_open(subject) or (gap < _SLIT_BELOW and not colours.has_teeth):
        seam = _darkest_line(view, xs, (upper + lower) / 2, _SEARCH * width, faintest=0.01)
        half = np.maximum(_SEAM_HALF_WIDTH * taper, 0.4 * (lower - upper))
        return Lips(xs, seam - half, seam - half, seam + half, seam + half)
    upper = _lip_edge(view, xs, upper, colours.upper_lip, colours.teeth, -1) - _INTO_LIP * taper
    lower = _lip_edge(view, xs, lower, colours.lower_lip, colours.teeth, 1) + _INTO_LIP * taper
    middle, half = (upper + lower) / 2, np.maximum(lower - upper, 0) / 2 * smoothstep(3 * taper / width)
    upper, lower = middle - half, middle + half
    if not colours.has_teeth and gap < _GAPE_FROM:
        return Lips(xs, upper, upper, lower, lower)
    tear = _darkest_line(view, xs, middle + 0.7 * half, 0.7 * half, faintest=0.15)
    above = np.clip(tear - _SEAM_HALF_WIDTH * taper, upper, lower)
    below = np.clip(tear + _SEAM_HALF_WIDTH * taper, upper, lower)
    return Lips(xs, upper, above, below, lower)


def heights(curve: Floats, xs: Floats) -> Floats:
    """Of n × 2 points from left to right, which may double back on a turned face."""
    return np.interp(xs, np.maximum.accumulate(curve[:, 0]), curve[:, 1])


def smoothed(curve: Floats, reach: float) -> Floats:
    """`reach` is a share of the curve's length. Its ends stay where they are."""
    padded = np.pad(curve, len(curve) - 1, "reflect", reflect_type="odd")
    blurred = cv2.GaussianBlur(padded[None], (0, 0), reach * len(curve))[0]
    return np.asarray(blurred[len(curve) - 1 : 2 * len(curve) - 1], np.float64)


def tones_of(colours: Floats) -> Floats:
    """Brightness, and redness weighted to tell teeth from lips as well as brightness does."""
    logs = np.log(colours + 0.04)
    return np.stack([logs[..., 1], 3 * (logs[..., 0] - logs[..., 1])], axis=-1)


@dataclass(frozen=True, eq=False)
class _Colours:
    upper_lip: Floats
    lower_lip: Floats
    teeth: Floats

    @classmethod
    def of(cls, view: MouthView, xs: Floats, curves: tuple[Floats, Floats, Floats, Floats]) -> _Colours:
        middle, shares = slice(COLUMNS // 5, -COLUMNS // 5), np.linspace(0.2, 0.8, 9)[:, None]
        upper_lip, inside, lower_lip = (
            tones_of(view.at(xs[middle], (first + shares * (second - first))[:, middle])).reshape(-1, 2)
            for first, second in pairwise(curves)
        )
        whitest = inside[np.argsort(inside[:, 1] - inside[:, 0])[: len(inside) // 4]]
        return cls(*(np.sort(tones, axis=0)[len(tones) // 2] for tones in (upper_lip, lower_lip, whitest)))

    @property
    def has_teeth(self) -> bool:
        brighter, redder = self.teeth - (self.upper_lip + self.lower_lip) / 2
        return bool(brighter > -0.35 and brighter - redder > 0.15)


def _darkest_line(
    view: MouthView, xs: Floats, guess: Floats, reach: Floats | float, faintest: float
) -> Floats:
    """Shadows less deep than `faintest` hardly draw it away from `guess`."""
    shade = np.log(view.at(xs, guess + _SHARES * reach).mean(axis=2) + 0.04)
    valley = shade - 0.7 * cv2.GaussianBlur(shade, (1, 0), 0, sigmaY=3)
    cost = valley / (valley.std(axis=0).mean() + faintest) + 0.8 * _SHARES**2
    return guess + smoothed(_SHARES[_cheapest_path(cost, 0.25), 0] * reach, 0.012)


def _lip_edge(view: MouthView, xs: Floats, guess: Floats, lip: Floats, teeth: Floats, outward: int) -> Floats:
    """The line with the least of the mouth's inside beyond it, and the least lip within it."""
    offsets = outward * _SHARES * _SEARCH * (xs[-1] - xs[0])
    tones, axis = tones_of(view.at(xs, guess + offsets)) - lip, teeth - lip
    toothy = smoothstep((tones @ axis / (axis @ axis + 0.01) - 0.2) / 0.5)
    inside = np.maximum(toothy, (0.45 + 0.15 * outward) * smoothstep((-tones[..., 0] - 0.5) / 0.6))
    # A tooth left outside would show as a ghost on closed lips, so it costs more than lip taken in.
    cost = np.cumsum(0.25 - inside, axis=0) + 4 * _SHARES**2
    found = offsets[_cheapest_path(cost, 0.8), 0] * outward
    widest = cv2.dilate(found[None], np.ones((1, 5)))[0]
    return guess + outward * smoothed(widest, 0.03)


def _cheapest_path(cost: Floats, stiffness: float) -> list[int]:
    """A row for each column, by dynamic programming."""
    rows = np.arange(len(cost))
    bending = stiffness * (rows[:, None] - rows) ** 2
    total, choices = cost[:, 0], []
    for column in cost.T[1:]:
        arriving = total + bending
        choices.append(arriving.argmin(axis=1))
        total = arriving[rows, choices[-1]] + column
    path = [int(total.argmin())]
    for choice in reversed(choices):
        path.append(int(choice[path[-1]]))
    return path[::-1]
