"""Rebuilds the teeth at any size: outlines from the arch, and shading and colour from the inpainter."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from hiedit.imaging.geometry import Floats
from hiedit.stages.grid import smoothstep
from hiedit.stages.mouth.arch import Arch
from hiedit.stages.mouth.crop import SIZE, TALLER
from hiedit.stages.mouth.finish import blurred
from hiedit.stages.mouth.inpaint import Painting
from hiedit.stages.mouth.light import Light
from hiedit.stages.mouth.lips import Lips

# From the central incisor outward, in rows of the crop.
_LENGTH = np.array([30, 25, 27, 21, 17, 14.0])
_PAST_EDGE = np.array([0.7, -0.6, 0.4, -0.1, -0.4, -1.0])
_NOTCH = np.array([1.6, 2.3, 3.2, 3.8, 3.2, 2.8, 2.5])
_SQUARENESS = np.array([8, 5, 2.6, 2.4, 2.4, 2.4])
_GUM_DIP = 0.46
"""How far down a tooth the gum reaches at its sides."""

_GUM = np.array([0.86, 0.56, 0.58], np.float32)
_NECK = np.array([1, 0.955, 0.89], np.float32)
_TONGUE = np.array([0.62, 0.27, 0.3], np.float32)
_CREVICE = np.array([0.68, 0.55, 0.47], np.float32)
"""What each keeps of the colour of enamel."""


@dataclass(frozen=True, eq=False)
class _Outline:
    """Each has a value for each column that is drawn."""

    place: Floats
    """From −1 to 1 across its tooth."""
    from_border: Floats
    tip: Floats
    gum: Floats
    quirk: Floats
    """From −1 to 1, another for each tooth, since no two are alike."""

    @classmethod
    def of(cls, arch: Arch, xs: Floats) -> _Outline:
        edge = np.interp(xs, np.arange(SIZE), arch.edge)
        number = np.interp(xs, arch.borders, np.arange(len(arch.borders)) - len(_LENGTH))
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
        from_border = np.abs(xs[:, None] - arch.borders).min(axis=1)
        return cls(*(one.astype(np.float32) for one in (place, from_border, tip, gum, quirk)))


def drawn_teeth(painting: Painting, xs: Floats, ys: Floats) -> Floats:
    """At evenly spaced columns `xs` and rows `ys` of the crop."""
    painted, arch, lips, light = painting.colours, painting.arch, painting.lips, painting.light
    outline, step = _Outline.of(arch, xs), float(xs[1] - xs[0])
    edge = np.interp(xs, np.arange(SIZE), arch.edge).astype(np.float32)
    enamel, behind = _layers(painted, arch, lips, light)
    columns, rows = (np.ascontiguousarray(one, np.float32) for one in np.broadcast_arrays(xs, ys))
    teeth, behind = (cv2.remap(layer, columns, rows, cv2.INTER_LINEAR) for layer in (enamel, behind))

    above_tip, below_gum = _distance(outline.tip, ys, step), -_distance(outline.gum, ys, step)
    line = np.exp(-np.square(outline.from_border / max(0.3, 0.6 * step))) * min(0.5 / step, 1)
    line = line * (0.58 + 0.22 * np.sin(0.23 * xs + 0.17 * ys) + 0.1 * np.sin(0.9 * ys + xs))
    rounding = (0.24 + 0.14 * outline.place * np.tanh((xs - SIZE / 2) / 12)) * np.exp(
        -outline.from_border / 1.5
    ) + 0.25 * (1 - smoothstep(np.minimum(above_tip, below_gum) / 1.6))
    tint = np.minimum(line + rounding, 1.1)
    gum = smoothstep(0.5 - below_gum / 0.9)
    streaks = 0.008 * (np.sin(1.9 * xs + 0.09 * ys) + np.sin(0.83 * xs)) + 0.015 * outline.quirk
    glint = light.gloss * _glints(outline, edge, ys, float(light.slant[1]))
    gain = cv2.merge(
        [
            (1 + streaks - tint * (1 - crevice)) * (1 - gum * (1 - pink))
            for crevice, pink in zip(_CREVICE, _GUM, strict=True)
        ]
    )
    teeth = teeth * gain + cv2.merge([glint * (1 - gum)] * 3)
    if (lower_teeth := _lower_teeth(arch, lips, xs, ys)).any():
        behind = behind + lower_teeth[..., None] * ((0.72 * light.enamel * _NECK).astype(np.float32) - behind)
    shown = smoothstep(0.5 + above_tip / max(0.45, step))
    lit = cv2.blendLinear(teeth.astype(np.float32), behind, shown, 1 - shown)
    dark = 0.8 * light.cavity
    return light.toned(dark + (lit - dark) * _shade(lips, xs, ys)[..., None])


def _layers(painted: Floats, arch: Arch, lips: Lips, light: Light) -> tuple[Floats, Floats]:
    """The teeth, carried on past their edge, and what lies behind them, carried on above it."""
    columns, rows = np.meshgrid(*[np.arange(SIZE, dtype=np.float32)] * 2)
    edge = arch.edge.astype(np.float32)
    unlined = cv2.morphologyEx(painted, cv2.MORPH_CLOSE, np.ones((1, 7), np.uint8))
    smooth = blurred(0.7 * unlined + 0.3 * painted, 0.7)
    enamel = cv2.remap(smooth, columns, np.minimum(rows, edge - 3), cv2.INTER_LINEAR)
    enamel = enamel * (1 - smoothstep((edge - rows - 5) / 20)[..., None] * (1 - _NECK))
    behind = cv2.remap(painted, columns, np.maximum(rows, edge + 2), cv2.INTER_LINEAR)
    # The inpainter hedges between a dark throat, a tongue and lower teeth, so its colour is only a start.
    lower = np.interp(columns[0], lips.xs, lips.lower)
    across = (columns[0] - arch.borders[len(_LENGTH)]) / (0.4 * lips.width)
    room = float((lower - edge)[SIZE // 2])
    tongue_top = (
        edge[SIZE // 2] + max(0.42 * room, 7) + 0.5 * room * across**2 + 1.5 * np.exp(-60 * across**2)
    )
    tongue = smoothstep((rows - tongue_top + 3) / 7) * (0.45 + 0.55 * smoothstep((rows - tongue_top) / 22))
    near_teeth = 0.22 * np.exp(-np.maximum(rows - edge, 0) / 6)
    flesh = 0.3 * behind * _GUM + 0.7 * light.enamel * _TONGUE
    behind = (
        light.cavity
        + tongue[..., None] * np.maximum(flesh - light.cavity, 0)
        + near_teeth[..., None] * (behind - light.cavity)
    )
    return np.asarray(enamel, np.float32), np.asarray(behind, np.float32)


def _lower_teeth(arch: Arch, lips: Lips, xs: Floats, ys: Floats) -> Floats:
    """How much of each pixel the tips of the lower teeth take, with their shading. They show in a gape."""
    lower, edge = np.interp(xs, lips.xs, lips.lower), np.interp(xs, np.arange(SIZE), arch.edge)
    middle = len(_LENGTH)
    number = np.interp(xs, arch.borders, np.arange(len(arch.borders)) - middle) * 1.45 + 0.1
    place, centre = 2 * (number % 1) - 1, int(np.abs(number).argmin())
    shown = np.clip(0.3 * (lower - edge)[centre] - 1, 0, 6.5)
    level = 0.45 * lower[centre] + 0.55 * lower
    tip = level - shown + 1.6 * place**6 + 0.45 * np.sin(2.3 * np.floor(number))
    lit = (1 - 0.35 * np.abs(place) ** 8) * smoothstep(1.3 - np.abs(number) / 4) * min(shown, 1)
    return smoothstep(0.5 + (ys - tip.astype(np.float32)) / 1.0) * lit.astype(np.float32)


def _distance(curve: Floats, ys: Floats, step: float) -> Floats:
    """About how many columns each pixel lies above a curve, measured square to it."""
    slope = cv2.blur(np.abs(np.gradient(curve))[None], (3, 1))[0] / np.float32(step * TALLER)
    distance: Floats = (curve - ys) / (np.float32(TALLER) * np.sqrt(1 + np.minimum(slope, 2.5) ** 2))
    return distance


def _glints(outline: _Outline, edge: Floats, ys: Floats, slant: float) -> Floats:
    """A small reflection on each wet tooth, on the side that the light comes from."""
    middle = np.float32(np.clip(2 * slant, -0.4, 0.4)) + 0.15 * outline.quirk
    across = smoothstep(1.3 - np.abs(outline.place - middle) / 0.22) * (0.07 + 0.035 * outline.quirk)
    return across * smoothstep(1.2 - np.abs(ys - edge + 11 + 1.5 * outline.quirk + 3 * outline.place) / 4)


def _shade(lips: Lips, xs: Floats, ys: Floats) -> Floats:
    """The lips shade what lies close behind them, and the row of teeth curves away into the dark."""
    upper, lower = (np.interp(xs, lips.xs, edge).astype(np.float32) for edge in (lips.upper, lips.lower))
    from_corner = np.minimum(xs - lips.xs[0], lips.xs[-1] - xs).astype(np.float32) / lips.width
    sides = smoothstep((from_corner - 0.045) / 0.09) * (0.72 + 0.28 * smoothstep(from_corner / 0.36))
    under_upper = 0.72 + 0.28 * smoothstep((ys - upper + 1) / 5)
    return sides * under_upper * (0.75 + 0.25 * smoothstep((lower - ys + 0.5) / 2))
