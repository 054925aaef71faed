"""A smooth field through vectors given at scattered points."""

import numpy as np

from hiedit.imaging.geometry import Box, Floats

# A sum of Gaussians bends much like a thin plate, but each one splits into rows times columns,
# so a whole grid takes one matrix product. Widths are in face widths.
_WIDTHS = np.array([0.016, 0.04, 0.09, 0.2])
_SHARES = np.array([0.03, 0.15, 0.6, 1.0])
# Far tails would be denormal numbers, which are slow.
_LEAST_EXPONENT = -20
_STEEPEST, _SLACK_PER_STRAIN = 1.3, 0.05


def spline(points: Floats, vectors: Floats, slack: Floats, face_width: float, box: Box) -> Floats:
    """The field in `box`. It may miss a point's vector the more, the more `slack` that point has."""

    def bells(offsets: Floats) -> Floats:
        scaled = offsets / (_WIDTHS * face_width).astype(offsets.dtype)[:, None, None]
        heights: Floats = np.exp(np.maximum(-(scaled**2) / 2, _LEAST_EXPONENT))
        return heights

    xs, ys = points.T[:, :, None]
    likeness = np.tensordot(_SHARES, bells(xs - xs.T) * bells(ys - ys.T), 1)
    weights = np.linalg.solve(likeness + np.diag(slack + _strain(points, vectors)), vectors)
    columns = bells((xs - np.arange(box.x, box.right)).astype(np.float32)).reshape(-1, box.width)
    rows = bells((ys - np.arange(box.y, box.bottom)).astype(np.float32))
    shares = (_SHARES[:, None, None] * weights).astype(np.float32)
    return np.dstack([(rows * shares[..., [axis]]).reshape(-1, box.height).T @ columns for axis in (0, 1)])


def _strain(points: Floats, vectors: Floats) -> Floats:
    """More slack for points that pull apart or collide, as a nose and an eye can on a turned head."""
    apart, differing = (np.abs(flat[:, None] - flat) for flat in (points @ [1, 1j], vectors @ [1, 1j]))
    slopes: Floats = (differing / (apart + 0.1)).max(axis=1)
    slack: Floats = _SLACK_PER_STRAIN * (slopes - _STEEPEST).clip(0) ** 2
    return slack
