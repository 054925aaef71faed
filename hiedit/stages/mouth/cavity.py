"""What lies behind the upper teeth: the dark of the mouth and, in a gape, the tongue and the lower teeth."""

import numpy as np

from hiedit.imaging.geometry import Floats
from hiedit.imaging.toning import tripled
from hiedit.stages.grid import smoothstep
from hiedit.stages.mouth.crop import SIZE
from hiedit.stages.mouth.cut import sampled
from hiedit.stages.mouth.inpaint import Painting

# What each keeps of the colour of enamel.
_TONGUE = np.array([0.62, 0.27, 0.3], np.float32)
_LOWER_TEETH = np.array([0.72, 0.69, 0.64], np.float32)
_LOWER_PER_UPPER_TOOTH = 1.45


def cavity(painting: Painting, xs: Floats, ys: Floats) -> Floats:
    """At columns `xs` and rows `ys` of the crop."""
    colours, teeth = sampled(_flesh(painting), xs, ys), _lower_teeth(painting, xs, ys)
    if not teeth.any():
        return colours
    return colours + tripled(teeth) * ((painting.light.enamel * _LOWER_TEETH).astype(np.float32) - colours)


def _flesh(painting: Painting) -> Floats:
    """The inpainter hedges between a dark throat, a tongue and lower teeth, so its colour is only a start."""
    columns = np.arange(SIZE, dtype=np.float32)
    rows, edge, dark = columns[:, None], painting.arch.edge, painting.light.cavity
    painted = sampled(painting.colours, columns, np.maximum(rows, edge + 2))
    room, across = _room(painting), (columns - SIZE / 2) / (0.4 * painting.lips.width)
    groove = 1.5 * np.exp(-60 * across**2)
    depth = rows - (edge[SIZE // 2] + max(0.42 * room, 7) + 0.5 * room * across**2 + groove)
    tongue = smoothstep((depth + 3) / 7) * (0.45 + 0.55 * smoothstep(depth / 22))
    pink = np.maximum(0.2 * painted + 0.7 * painting.light.enamel * _TONGUE - dark, 0)
    near_teeth = 0.22 * np.exp(-np.maximum(rows - edge, 0) / 6)
    return np.asarray(dark + tongue[..., None] * pink + near_teeth[..., None] * (painted - dark), np.float32)


def _lower_teeth(painting: Painting, xs: Floats, ys: Floats) -> Floats:
    """How much of each pixel their tips take, with their shading."""
    lower = np.interp(xs, painting.lips.xs, painting.lips.lower)
    number = painting.arch.number_at(xs) * _LOWER_PER_UPPER_TOOTH + 0.1
    place, shown = 2 * (number % 1) - 1, float(np.clip(0.3 * _room(painting) - 1, 0, 6.5))
    tip = 0.45 * lower.max() + 0.55 * lower - shown + 1.6 * place**6 + 0.45 * np.sin(2.3 * np.floor(number))
    lit = (1 - 0.35 * place**8) * smoothstep(1.3 - np.abs(number) / 4) * min(shown, 1)
    return smoothstep(0.5 + ys - tip.astype(np.float32)) * np.asarray(lit, np.float32)


def _room(painting: Painting) -> float:
    """Rows between the upper teeth and the lower lip."""
    return float(np.interp(SIZE / 2, painting.lips.xs, painting.lips.lower) - painting.arch.edge[SIZE // 2])
