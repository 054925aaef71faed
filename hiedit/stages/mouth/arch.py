"""Where the upper teeth stand in a mouth crop.

Teeth are in other places in every photo, so a network that had to guess would paint their average: a white
bar. Training measures the places and tells the inpainter. Editing chooses them, and so knows them exactly
when it enlarges the result.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from hiedit.imaging.geometry import Floats
from hiedit.stages.mouth.crop import ANCHOR, SIZE

_HALF = np.array([1, 1.72, 2.28, 2.72, 3.06, 3.34])
_BORDERS = np.concatenate([-_HALF[::-1], [0], _HALF])
"""Between teeth as seen from the front, in widths of a central incisor."""
_NUMBERS = np.arange(len(_BORDERS)) - len(_HALF)
_EVIDENCE = np.interp(np.abs(_NUMBERS), (0, 1, 2, 3, 4), (1.2, 1, 0.7, 0.3, 0))
_COLUMNS = np.arange(SIZE, dtype=np.float64)

_INCISOR = 16.8
_UNEVEN = 0.35 * np.sin(2.4 * np.arange(len(_BORDERS)))
_GAPS, _SHOWN_IN_SMILE, _SHOWN_IN_GAPE = (
    (0, 10, 16, 22, 27, 35),
    (2, 10.5, 16.5, 22, 26.5, 31),
    (1, 7, 12, 15, 17, 18),
)
_MIDDLES, _INCISORS, _TURNS = np.arange(-9, 9.1, 1), np.arange(13, 21.1, 0.7), np.arange(-0.12, 0.13, 0.03)
_LENGTHS, _CURVES, _TILTS = np.arange(3, 34), np.arange(-0.001, 0.0131, 0.001), np.arange(-0.15, 0.16, 0.05)


@dataclass(frozen=True, eq=False)
class Arch:
    borders: Floats
    """The column of each line between two teeth."""
    edge: Floats
    """The row of the biting edge in each column."""
    line_strength: float = 0.0
    edge_strength: float = 0.0

    def rows(self) -> Floats:
        """3 × SIZE: each column's place counted in teeth, its distance from a border, and the edge."""
        return np.array([self.number_at(_COLUMNS), self.from_border(_COLUMNS), self.edge], np.float32)

    def number_at(self, xs: Floats) -> Floats:
        """0 at the middle border, and a whole number at each of the others."""
        return np.interp(xs, self.borders, _NUMBERS)

    def from_border(self, xs: Floats) -> Floats:
        return np.asarray(np.abs(xs[:, None] - self.borders).min(axis=1))

    def edge_at(self, xs: Floats) -> Floats:
        return np.interp(xs, _COLUMNS, self.edge)


def borders_at(middle: Floats | float, incisor: Floats | float, turn: Floats | float) -> Floats:
    """A turned head shows more of the teeth on one side."""
    borders: Floats = ANCHOR[0] + middle + incisor * (_BORDERS + turn * _BORDERS**2)
    return borders


def usual_arch(upper: Floats, lower: Floats, size: float, bite: float) -> Arch:
    """For lips with these edges in the crop, on a face `size` times as large as most are in it.

    `bite` is 1 where only the lips have parted, and 0 where the jaw has dropped.
    The numbers follow what `measured_arch` finds in the training data.
    """
    left, right = upper[[0, -1], 0] - ANCHOR[0]
    turned = float(np.clip((left + right) / (right - left), -0.45, 0.45))
    spread = float(np.clip((right - left) / 108, 0.8, 1.2)) ** 0.5
    borders = borders_at(11.5 * turned, _INCISOR * size**0.3 * spread, 0.19 * turned) + _UNEVEN
    near = np.linspace(0.7 * left, 0.7 * right, 15)
    top, bottom = (np.interp(near + ANCHOR[0], *lip.T) for lip in (upper, lower))
    gap = float(np.interp(0, near, bottom - top)) / size
    in_smile, in_gape = (np.interp(gap, _GAPS, lengths) for lengths in (_SHOWN_IN_SMILE, _SHOWN_IN_GAPE))
    curve, tilt, _ = np.polyfit(near, top + np.interp(gap, (25, 50), (0.6, 0.15)) * (bottom - top), 2)
    offsets, shown = _COLUMNS - ANCHOR[0], size * (in_gape + bite * (in_smile - in_gape))
    return Arch(borders, ANCHOR[1] + shown + np.clip(curve, -0.0105, -0.001) * offsets**2 + tilt * offsets)


def measured_arch(colours: Floats, mask: Floats) -> Arch:
    """Of the teeth that a crop, from 0 to 1, shows within `mask`."""
    green = np.ascontiguousarray(colours[..., 1], np.float32)
    inside = green[mask > 0.5]
    green = green / (np.sort(inside)[len(inside) * 9 // 10] + 0.02) if inside.size else green
    edge, edge_strength = _biting_edge(green, mask)
    borders, line_strength = _borders(green, mask * (_COLUMNS[:, None] < edge - 1))
    return Arch(borders, edge, line_strength, edge_strength)


def _biting_edge(green: Floats, mask: Floats) -> tuple[Floats, float]:
    soft = cv2.blur(green, (5, 1))
    above = np.minimum(np.roll(soft, 2, axis=0), np.roll(soft, 4, axis=0))
    fall = (above - np.roll(soft, -1, axis=0)).clip(-0.1, 0.45) * np.roll(mask, 3, axis=0)
    length, curve, tilt = (one.reshape(-1, 1) for one in np.meshgrid(_LENGTHS, _CURVES, _TILTS))
    columns = _COLUMNS[26:-26:3]

    def edges(xs: Floats, chosen: slice = slice(None)) -> Floats:
        offsets = xs - ANCHOR[0]
        return np.asarray(ANCHOR[1] + length[chosen] - curve[chosen] * offsets**2 + tilt[chosen] * offsets)

    scores = fall[np.rint(edges(columns)).astype(int), columns.astype(int)].mean(axis=1)
    # Lower teeth have an edge too, at the lower lip.
    best = int(np.argmax(scores * np.interp(length[:, 0], (20, 33), (1, 0.45))))
    return edges(_COLUMNS, slice(best, best + 1))[0], float(scores[best])


def _borders(green: Floats, teeth: Floats) -> tuple[Floats, float]:
    beside = np.minimum(np.roll(green, 2, axis=1), np.roll(green, -2, axis=1))
    weights = teeth * beside.clip(0, 1) ** 2
    dips = ((beside - green).clip(-0.02, 0.15) * weights).sum(axis=0) / (weights.sum(axis=0) + 2)
    dips = cv2.GaussianBlur(dips[None], (5, 1), 0.7)[0]
    middle, incisor, turn = (one.reshape(-1, 1) for one in np.meshgrid(_MIDDLES, _INCISORS, _TURNS))
    choices = borders_at(middle, incisor, turn)
    odd = (middle / 9) ** 2 + ((incisor - _INCISOR) / 4) ** 2 + (turn / 0.12) ** 2
    nearby = cv2.GaussianBlur(dips[None], (7, 1), 1.0)[0]
    best = choices[np.argmax(np.interp(choices, _COLUMNS, nearby) @ _EVIDENCE - 0.008 * odd[:, 0])]
    shifts = np.arange(-2.5, 2.6, 0.25)[:, None]
    found = np.interp(best + shifts, _COLUMNS, dips) - 0.001 * shifts**2
    borders = np.maximum.accumulate(best + shifts[found.argmax(axis=0), 0])
    # The weaker lines count too: a gap between the front teeth alone makes no clear row of teeth.
    strength = np.sqrt(found.max(axis=0).clip(0, 0.08)) @ _EVIDENCE / _EVIDENCE.sum()
    return borders, float(strength)
