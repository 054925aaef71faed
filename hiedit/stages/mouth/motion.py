"""Where the lips go."""

from dataclasses import dataclass

import numpy as np

from hiedit.imaging.geometry import Floats
from hiedit.stages.grid import smoothstep
from hiedit.stages.mouth.lips import COLUMNS, Lips, smoothed
from hiedit.stages.mouth.parting import Parting

_OWN_TEETH_STRETCH = 0.14
_SMILE_THINS = 0.2
_UPPER_LIP_CLOSES = 0.45
_CORNERS_FOLLOW_JAW = 0.45

# Gaps, in the unit of `Parting`.
_WHOLE_TEETH = (0.1, 0.16)
_SETTLED_GAP = 0.06
_TEETH_APART_FROM = 0.22

_ACROSS = np.abs(np.linspace(-1, 1, COLUMNS))


@dataclass(frozen=True, eq=False)
class Motion:
    """Each curve of `before` goes to its place in `after`, and so does all that lies between."""

    before: Lips
    after: Lips
    jaw: float
    """How far the chin drops, in cells."""
    thinning: float = 0.0
    """The share of its height that the upper lip loses as a smile draws it over the teeth."""

    @property
    def tear(self) -> float:
        """The widest part of the gap that the photo has no pixels for, in cells."""
        before, after = (lips.tear_bottom - lips.tear_top for lips in (self.before, self.after))
        return float((after - before).max())


def motion_of(lips: Lips, parting: Parting, unit: float, lifted: float) -> Motion:
    """In cells, `unit` is that of `parting`, and `lifted` how much nearer the nose the upper lip has come."""
    return _opening(lips, parting, unit, lifted) if parting.gap else _closing(lips, parting.closing, unit)


def _opening(lips: Lips, parting: Parting, unit: float, lifted: float) -> Motion:
    stretch = 1 + _OWN_TEETH_STRETCH * min(parting.gap / 0.18, 1.3)
    tear = _tear(lips, parting, unit, stretch)
    # Measured on real mouths: a smile is squarer than a gape.
    profile = 1 - _ACROSS ** (2.4 + 0.5 * parting.smiling)
    profile *= smoothstep(profile / 0.35) ** 0.5
    above, strip, below = np.diff(lips.curves, axis=0)
    opened = np.array([above * stretch, strip + tear * unit * profile, below * stretch])
    added = smoothed(opened.sum(axis=0) - (lips.lower - lips.upper), 0.01)
    widest = max(float(added.max()), 1e-6)
    jaw = parting.jaw * widest
    by_upper_lip = float(
        np.clip(parting.upper_lip - lifted / widest, parting.upper_lip / 3, parting.upper_lip)
    )
    # Lips that pressed each other into a wavy seam straighten as they part.
    settling = min(tear / _SETTLED_GAP, 1) * smoothstep(profile / 0.5) * (not lips.shows_teeth)
    upper, lower = (
        edge + settling * (smoothed(edge, reach) - edge) + _drop_of_corners(jaw)
        for edge, reach in ((lips.upper, 0.065), (lips.lower, 0.08))
    )
    upper = upper - by_upper_lip * added
    lower = np.maximum(lower + (1 - by_upper_lip) * added, upper)
    thinning = _SMILE_THINS * parting.smiling * min(tear / 0.13, 1)
    top, bottom = upper + (lower - upper) * np.cumsum(opened, axis=0)[:2] / np.maximum(
        opened.sum(axis=0), 1e-9
    )
    return Motion(lips, Lips(lips.xs, upper, top, bottom, lower), jaw, thinning)


def _tear(lips: Lips, parting: Parting, unit: float, stretch: float) -> float:
    """Teeth that only peep out grow to fill the edit's gap. Whole ones part only with the jaw."""
    gap = lips.gap / unit
    if not lips.shows_teeth:
        return max(parting.gap - 0.6 * gap, parting.gap / 4)
    by_lips = max(parting.gap - gap * stretch, 0) * np.interp(gap, _WHOLE_TEETH, (1, 0))
    by_jaw = max(parting.gap - 0.6 * gap - by_lips, 0) * np.interp(parting.jaw, (0.3, 0.7), (0, 1))
    return float(by_lips + by_jaw)


def _closing(lips: Lips, share: float, unit: float) -> Motion:
    """The lips slide over the teeth, which keep their size."""
    apart = max(lips.gap - _TEETH_APART_FROM * unit, 0)
    by_upper_lip = _UPPER_LIP_CLOSES * (1 - 0.5 * apart / max(lips.gap, 1e-6))
    seam = smoothed(lips.upper + by_upper_lip * (lips.lower - lips.upper), 0.04).clip(lips.upper, lips.lower)
    upper, lower = lips.upper + share * (seam - lips.upper), lips.lower + share * (seam - lips.lower)
    corners = _drop_of_corners(-share * apart)
    after = Lips(lips.xs, *(np.array([upper, upper, lower, lower]) + corners))
    return Motion(
        Lips(lips.xs, lips.upper, upper, lower, lips.lower), after, -share * (0.15 * lips.gap + 0.6 * apart)
    )


def _drop_of_corners(jaw: float) -> Floats:
    return np.asarray(_CORNERS_FOLLOW_JAW * jaw * _ACROSS**2)
