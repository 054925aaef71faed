"""Poisson blending that stops at edges, so that a lip's colour does not bleed into the teeth."""

import numpy as np

from hiedit.imaging.geometry import Floats

_STEPS = 30
_EDGE = 0.05
"""Neighbours this far apart in colour pass on half as much."""
_SCREENING = 0.003


def membrane(painted: Floats, mismatch: Floats, trust: Floats) -> Floats:
    """The smoothest correction of `painted` that meets `mismatch` where `trust` is high.

    It solves a screened Poisson equation, by conjugate gradients with a diagonal preconditioner.
    """
    down, across = (
        1 / (1 + (np.square(np.diff(painted, axis=axis)).mean(axis=2) / _EDGE**2) ** 2) for axis in (0, 1)
    )
    diagonal = trust + np.float32(_SCREENING)
    for ahead, behind, links in ((np.s_[1:], np.s_[:-1], down), (np.s_[:, 1:], np.s_[:, :-1], across)):
        diagonal[ahead] += links
        diagonal[behind] += links

    def applied(planes: Floats) -> Floats:
        result = diagonal * planes
        result[:, 1:] -= down * planes[:, :-1]
        result[:, :-1] -= down * planes[:, 1:]
        result[:, :, 1:] -= across * planes[:, :, :-1]
        result[:, :, :-1] -= across * planes[:, :, 1:]
        return result

    residual = np.ascontiguousarray(mismatch.transpose(2, 0, 1)) * trust
    solution, direction, last = np.zeros_like(residual), np.zeros_like(residual), 1.0
    for _ in range(_STEPS):
        scaled = residual / diagonal
        size = float(np.vdot(residual, scaled))
        if size < 1e-9:
            break
        direction, last = scaled + size / last * direction, size
        pushed = applied(direction)
        step = size / float(np.vdot(direction, pushed))
        solution += step * direction
        residual -= step * pushed
    return solution.transpose(1, 2, 0)
