"""Rebuilds the upper teeth at any size: outlines from the arch, shading and colour from the inpainter."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from hiedit.imaging.geometry import Floats
from hiedit.stages.grid import smoothstep
from hiedit.stages.mouth.arch import Arch
from hiedit.stages.mouth.crop import SIZE, TALLER
from hiedit.stages.mouth.cut import sampled
from hiedit.stages.mouth.finish import blurred
from hiedit.stages.mouth.inpaint import Painting

# From the middle outward, in rows of the crop: three for each tooth, and one for each border.
_LENGTH = np.array([30, 25, 27, 21, 17, 14.0])
_PAST_EDGE = np.array([0.7, -0.6, 0.4, -0.1, -0.4, -1.0])
_SQUARENESS = np.array([8, 5, 2.6, 2.4, 2.4, 2.4])
_NOTCH = np.array([1.6, 2.3, 3.2, 3.8, 3.2, 2.8, 2.5])
_GUM_DIP = 0.46
"""How far down a tooth the gum reaches at its sides."""

# What each keeps of the colour of enamel.
_GUM = np.array([0.86, 0.56, 0.58], np.float32)
_NECK = np.array([1, 0.97, 0.925], np.float32)
_CREVICE = np.array([0.68, 0.55, 0.47], np.float32)


@dataclass(frozen=True, eq=False)
class _Outline:
    """Each has a value for each column that is drawn."""

    edge: Floats
    place: Floats
    """From −1 to 1 across its tooth."""
    from_border: Floats
    tip: Floats
    gum: Floats
    quirk: Floats
    """From −1 to 1, another for each tooth, since no two are alike."""

    @classmethod
    def of(cls, arch: Arch, xs: Floats) -> _Outline:
        edge, number = arch.edge_at(xs), arch.number_at(xs)
        whole = np.floor(number)
        tooth, place = np.abs(whole + 0.5).astype(int).clip(max=len(_LENGTH) - 1), 2 * (number - whole) - 1
        quirk = np.sin(2.1 * whole + 0.6)
        # Neighbours must meet at one height, so each side of a tooth runs to its border's own.
        border = np.abs(np.rint(number)).astype(int)
        notch = _NOTCH[border] + 0.4 * np.sin(3.7 * np.rint(number))
        low = _PAST_EDGE[tooth] + 0.3 * quirk
        tip = edge + low - (low + notch) * np.abs(place) ** _SQUARENESS[tooth]
        peak = (1 - _GUM_DIP) * np.append(_LENGTH[0], _LENGTH)[border]
        gum = edge - _LENGTH[tooth] + (_LENGTH[tooth] - peak) * (1 - (1 - np.abs(place) ** 2.2) ** 0.6)
        return cls(*(one.astype(np.float32) for one in (edge, place, arch.from_border(xs), tip, gum, quirk)))


def upper_teeth(painting: Painting, xs: Floats, ys: Floats) -> tuple[Floats, Floats]:
    """Their colours and how much of each pixel they take, at evenly spaced columns and rows of the crop."""
    outline, step = _Outline.of(painting.arch, xs), float(xs[1] - xs[0])
    above_tip, below_gum = _distance(outline.tip, ys, step), -_distance(outline.gum, ys, step)
    rim = 0.25 * (1 - smoothstep(np.minimum(above_tip, below_gum) / 1.6))
    crevice, gum = np.minimum(_crevices(outline, xs, ys) + rim, 1.1), smoothstep(0.5 - below_gum / 0.9)
    ridged = 1 + 0.008 * (np.sin(1.9 * xs + 0.09 * ys) + np.sin(0.83 * xs)) + 0.015 * outline.quirk
    glint = painting.light.gloss * _glints(outline, ys, float(painting.light.slant[1])) * (1 - gum)
    planes = [
        plane * (ridged - crevice * (1 - brown)) * (1 - gum * (1 - pink)) + glint
        for plane, brown, pink in zip(
            cv2.split(sampled(_enamel(painting), xs, ys)), _CREVICE, _GUM, strict=True
        )
    ]
    return np.asarray(cv2.merge(planes), np.float32), smoothstep(0.5 + above_tip / max(0.45, step))


def _enamel(painting: Painting) -> Floats:
    """The inpainter's teeth with their soft lines mostly taken out, and carried on past their soft edge."""
    places, edge = np.arange(SIZE, dtype=np.float32), painting.arch.edge.astype(np.float32)
    unlined = cv2.morphologyEx(painting.colours, cv2.MORPH_CLOSE, np.ones((1, 7), np.uint8))
    smooth = blurred(0.7 * unlined + 0.3 * painting.colours, 0.7)
    toward_gum = smoothstep((edge - places[:, None] - 5) / 20)[..., None]
    return sampled(smooth, places, np.minimum(places[:, None], edge - 3)) * (1 - toward_gum * (1 - _NECK))


def _crevices(outline: _Outline, xs: Floats, ys: Floats) -> Floats:
    """A fine line of uneven depth at each border, and the shade where a tooth curves into it."""
    step = float(xs[1] - xs[0])
    line = np.exp(-np.square(outline.from_border / max(0.3, 0.6 * step))) * min(0.5 / step, 1)
    depth = 0.58 + 0.22 * np.sin(0.23 * xs + 0.17 * ys) + 0.1 * np.sin(0.9 * ys + xs)
    outward = outline.place * np.tanh((xs - SIZE / 2) / 12)
    crevices: Floats = line * depth + (0.24 + 0.14 * outward) * np.exp(-outline.from_border / 1.5)
    return crevices


def _distance(curve: Floats, ys: Floats, step: float) -> Floats:
    """About how many columns each pixel lies above a curve, measured square to it."""
    slope = cv2.blur(np.abs(np.gradient(curve))[None], (3, 1))[0] / np.float32(step * TALLER)
    distance: Floats = (curve - ys) / (np.float32(TALLER) * np.sqrt(1 + np.minimum(slope, 2.5) ** 2))
    return distance


def _glints(outline: _Outline, ys: Floats, slant: float) -> Floats:
    """A small reflection on each wet tooth, on the side that the light comes from."""
    middle = np.float32(np.clip(2 * slant, -0.4, 0.4)) + 0.15 * outline.quirk
    across = smoothstep(1.3 - np.abs(outline.place - middle) / 0.22) * (0.07 + 0.035 * outline.quirk)
    row = outline.edge - 11 - 1.5 * outline.quirk - 3 * outline.place
    return across * smoothstep(1.2 - np.abs(ys - row) / 4)
