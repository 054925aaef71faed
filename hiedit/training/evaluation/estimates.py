"""Means with 95% intervals. The edits of one face are not independent, so each face counts once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_Z = 1.96


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def mean_of(by_face: Sequence[Sequence[float]]) -> Estimate | None:
    if not by_face:
        return None
    mean, error = _mean_and_error(by_face)
    return Estimate(mean, mean - _Z * error, mean + _Z * error)


def rate_of(by_face: Sequence[Sequence[float]]) -> Estimate | None:
    """Wilson's interval, which holds at 0% and 100% too, for as many trials as the faces are worth."""
    if not by_face:
        return None
    rate, error = _mean_and_error(by_face)
    worth = min(rate * (1 - rate) / error**2, sum(map(len, by_face))) if error > 1e-9 else len(by_face)
    pull = _Z**2 / worth
    middle, reach = rate + pull / 2, math.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return Estimate(rate, max((middle - reach) / (1 + pull), 0), min((middle + reach) / (1 + pull), 1))


def _mean_and_error(by_face: Sequence[Sequence[float]]) -> tuple[float, float]:
    sums, counts = np.array([(sum(values), len(values)) for values in by_face], float).T
    mean = sums.sum() / counts.sum()
    return float(mean), float(np.linalg.norm(sums - mean * counts) / counts.sum())
