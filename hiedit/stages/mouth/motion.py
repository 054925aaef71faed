"""Where the lips go. Lengths are in mouth widths."""

from dataclasses import dataclass

import numpy as np

from hiedit.stages.grid import smoothstep
from hiedit.stages.mouth.lips import COLUMNS, Lips, smoothed
from hiedit.stages.mouth.parting import Parting

_OWN_TEETH_STRETCH = 0.14
_SMILE_OF_ITS_OWN = 0.1
"""A mouth that shows this much of its teeth gets no new ones unless its jaw drops."""
_SETTLED_GAP = 0.03
_TEETH_APART_FROM = 0.2
_UPPER_LIP_CLOSES = 0.45


@dataclass(frozen=True, eq=False)
class Motion:
    """Each curve of `before` goes to its place in `after`, and so does all that lies between."""

    before: Lips
    after: Lips
    jaw: float
    """How far the chin drops, in cells."""

    @property
    def tear(self) -> float:
        """The widest part of the gap that the photo has no pixels for, in cells."""
        return float(
            (np.diff(self.after.curves[1:3], axis=0) - np.diff(self.before.curves[1:3], axis=0)).max()
        )


def motion_of(lips: Lips, parting: Parting) -> Motion:
    return _opening(lips, parting) if parting.gap else _closing(lips, parting.closing)


def _opening(lips: Lips, parting: Parting) -> Motion:
    own = lips.gap if lips.shows_teeth else 0.0
    dropping = smoothstep(np.array((parting.jaw - 0.3) / 0.4))
    by_lips = parting.gap * max(1 - own / _SMILE_OF_ITS_OWN, 0)
    tear = by_lips + dropping * max(parting.gap - 0.6 * lips.gap - by_lips, 0)
    stretch = _OWN_TEETH_STRETCH * min(parting.gap / 0.2, 1.3)
    # Measured on real mouths: a smile is squarer than a gape.
    profile = 1 - np.abs(np.linspace(-1, 1, COLUMNS)) ** (2.4 + 0.5 * parting.smiling)
    profile *= smoothstep(profile / 0.35) ** 0.5
    above, strip, below = np.diff(lips.curves, axis=0)
    opened = np.array([above * (1 + stretch), strip + tear * lips.width * profile, below * (1 + stretch)])
    added = smoothed(opened.sum(axis=0) - (lips.lower - lips.upper), 0.01)
    # Lips that pressed each other into a wavy seam straighten as they part.
    settled = float(smoothstep(np.array(tear / _SETTLED_GAP))) * smoothstep(profile / 0.5) * (not own)
    upper = lips.upper + settled * 0.8 * (smoothed(lips.upper, 0.06) - lips.upper) - parting.upper_lip * added
    lower = (
        lips.lower
        + settled * 0.9 * (smoothed(lips.lower, 0.08) - lips.lower)
        + (1 - parting.upper_lip) * added
    )
    shares = np.cumsum(opened, axis=0)[:2] / np.maximum(opened.sum(axis=0), 1e-9)
    lower = np.maximum(lower, upper)
    after = Lips(lips.xs, upper, *(upper + shares * (lower - upper)), lower)
    return Motion(lips, after, parting.jaw * float(added.max()))


def _closing(lips: Lips, share: float) -> Motion:
    """The lips slide over teeth that stay where they are."""
    gap, apart = lips.lower - lips.upper, max(lips.gap - _TEETH_APART_FROM, 0)
    by_upper_lip = _UPPER_LIP_CLOSES * (1 - 0.7 * apart / max(lips.gap, 1e-6))
    seam = smoothed(lips.upper + by_upper_lip * gap, 0.04).clip(lips.upper, lips.lower)
    upper, lower = lips.upper + share * (seam - lips.upper), lips.lower + share * (seam - lips.lower)
    before = Lips(lips.xs, lips.upper, upper, lower, lips.lower)
    jaw = -share * (0.2 * lips.gap + 0.7 * apart) * lips.width
    return Motion(before, Lips(lips.xs, upper, upper, lower, lower), jaw)
