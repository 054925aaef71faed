"""Fits a coarse mask to a picture's own edges and strands."""

from dataclasses import dataclass

import cv2
import numpy as np

from hiedit.imaging.geometry import Floats
from hiedit.imaging.toning import tripled

# In squared steps of a 0 to 1 scale: colour differences below this are taken for noise.
_NOISE = 0.012**2
# In squared standard deviations: where the two sides are this far apart, colour and mask count alike.
_EVEN_SEPARATION = 5.0
_PAIRS = np.triu_indices(3)


@dataclass(frozen=True, eq=False)
class Matte:
    alpha: Floats
    """Height × width: how much of each pixel the foreground covers."""
    foreground: Floats
    """Height × width × 3: its colour there, without what shows through."""


def ramp(values: Floats, low: float, high: float) -> Floats:
    """From 0 at `low` to 1 at `high`."""
    return np.clip((values - np.float32(low)) * np.float32(1 / (high - low)), 0, 1)


def resized(planes: Floats, like: Floats, interpolation: int = cv2.INTER_LINEAR) -> Floats:
    return np.asarray(cv2.resize(planes, like.shape[1::-1], interpolation=interpolation), np.float32)


def coarser(planes: Floats, cell: float) -> Floats:
    """About one pixel for each `cell` × `cell`, over exactly the same area."""
    size = [max(round(side / max(cell, 1)), 3) for side in planes.shape[1::-1]]
    return np.asarray(cv2.resize(planes, size, interpolation=cv2.INTER_AREA), np.float32)


def blurred(planes: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(planes, (0, 0), sigma), np.float32)


def spread(planes: Floats, weights: Floats) -> Floats:
    """At half the size: the mean of the nearest values that have weight, however far away they are."""
    return _pulled(planes * weights[..., None], weights)


def _pulled(sums: Floats, weights: Floats) -> Floats:
    if max(weights.shape) <= 2:
        return np.broadcast_to(sums.sum((0, 1)) / (weights.sum() + 1e-12), sums.shape).copy()
    sums, weights = np.asarray(cv2.pyrDown(sums), np.float32), np.asarray(cv2.pyrDown(weights), np.float32)
    trust = np.float32(0.03)
    mean = (sums + trust * resized(_pulled(sums, weights), sums)) / (weights + trust)[..., None]
    return np.asarray(mean, np.float32)


def matte(pixels: Floats, mask: Floats, cell: float, sparse: Floats | None = None) -> Matte:
    """`mask` is a probability at the size of `pixels`, whose edges may be off by a `cell` or two.

    Near an edge, the colours on its two sides are told apart by a local linear discriminant. Where they
    cannot be, the mask decides, a little inside its own edge: a rim left out is kinder than a halo.
    `sparse` rises to one where the background may show through even well inside the mask.
    """
    coarse = coarser(mask, cell)
    solid = np.ones_like(mask) if sparse is None else 1 - sparse
    dense = resized(solid, coarse) ** 4
    samples = resized(pixels, coarse, cv2.INTER_NEAREST_EXACT)
    near, far, deep = (cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)) for side in (3, 7, 11))
    inner, outer, wide = (
        np.asarray(morph(coarse, kernel), np.float32)
        for morph, kernel in ((cv2.erode, near), (cv2.dilate, near), (cv2.dilate, far))
    )
    moments = np.dstack([samples, samples[..., _PAIRS[0]] * samples[..., _PAIRS[1]]])
    front = spread(moments, ramp(inner, 0.6, 0.95) ** 2 * (dense + 0.002))
    back = spread(moments, ramp(outer, 0.3, 0.05) ** 2 * (0.02 + ramp(wide, 0.3, 0.05)))
    direction, separation = _discriminant(front, back)
    trust: Floats = separation / (separation + _EVEN_SEPARATION)
    reach = ramp(blurred(wide, 1.0), 0.2, 0.7)
    core: Floats = ramp(blurred(np.asarray(cv2.erode(coarse, deep)), 2.0), 0.3, 0.95) * dense
    front, back, direction, trust, reach, core = (
        resized(np.ascontiguousarray(planes), mask)
        for planes in (front[..., :3], back[..., :3], direction, trust, reach, core)
    )
    along = np.asarray(cv2.transform((pixels - back) * direction, np.ones((1, 3))), np.float32)
    by_colour = ramp(along, 0.06, 0.9)
    by_mask = ramp(np.minimum(mask, resized(blurred(coarse, 1.8), mask)), 0.35, 0.95) * ramp(
        solid, -0.15, 0.7
    )
    # Outside the mask only a clear likeness counts, so that a busy background is not taken for strands.
    trust = np.maximum(ramp(trust, 0.6, 0.95), ramp(trust, 0.25, 0.75) * ramp(mask, 0.05, 0.5))
    alpha = np.maximum((by_mask + trust * (by_colour - by_mask)) * reach, core)
    cover = tripled(alpha)
    foreground = front + cover * (pixels - back - cover * (front - back))
    return Matte(alpha, np.clip(foreground, 0, 1))


def _discriminant(front: Floats, back: Floats) -> tuple[Floats, Floats]:
    """The direction along which `back` is at 0 and `front` at 1, and their squared distance in deviations."""
    rr, rg, rb, gg, gb, bb = cv2.split(
        sum(side[..., 3:] - side[..., _PAIRS[0]] * side[..., _PAIRS[1]] for side in (front, back))
        + np.float32(_NOISE) * (_PAIRS[0] == _PAIRS[1])
    )
    r, g, b = cv2.split(front[..., :3] - back[..., :3])
    # Cramer's rule, which is many times faster here than a solver called for each pixel.
    xx, xy, xz = gg * bb - gb * gb, rb * gb - rg * bb, rg * gb - rb * gg
    yy, yz, zz = rr * bb - rb * rb, rg * rb - rr * gb, rr * gg - rg * rg
    determinant = np.maximum(rr * xx + rg * xy + rb * xz, _NOISE**3)
    solved = [(x * r + y * g + z * b) / determinant for x, y, z in ((xx, xy, xz), (xy, yy, yz), (xz, yz, zz))]
    separation = np.maximum(solved[0] * r + solved[1] * g + solved[2] * b, 0)
    return np.dstack(solved) / (separation + 0.1)[..., None], separation
