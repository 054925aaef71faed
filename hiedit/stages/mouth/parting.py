"""How far each edit parts or closes the lips.

Gaps are in widths of an average mouth on the same face, since a wide mouth has no longer teeth.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hiedit.edit import Edit

SLIGHTLY_OPEN = "mouth_slightly_open"
UNIT_PER_EYE_SPAN = 0.58


@dataclass(frozen=True)
class _Habit:
    """What an edit does to the lips in one of its two directions."""

    gaps: tuple[float, float, float] = (0, 0, 0)
    """At strengths 1, 1.5 and 3."""
    parts_from: float = 0.0
    """The strength up to which the lips stay together."""
    upper_lip: float = 0.0
    """Its share of the gap, and then the jaw's. The lower lip makes the rest alone."""
    jaw: float = 0.0
    smiling: float = 0.0
    closes_by: float = np.inf
    """The strength at which an open mouth is shut."""


_SMILE = _Habit((0.135, 0.205, 0.29), parts_from=0.55, upper_lip=0.6, jaw=0.1, smiling=1)
_SHUT = _Habit(closes_by=1)
_STILL = _Habit()
_HABITS = {
    # For a positive strength, and for a negative one.
    "smiling": (_SMILE, _SHUT),
    "happy": (_SMILE, _SHUT),
    "neutral": (_SHUT, _STILL),
    "sad": (_SHUT, _STILL),
    "contemptuous": (_SHUT, _STILL),
    "angry": (_SHUT, _STILL),
    "surprised": (_Habit((0.2, 0.3, 0.42), parts_from=0.15, upper_lip=0.15, jaw=0.7), _SHUT),
    "fearful": (_Habit((0.12, 0.18, 0.3), parts_from=0.25, upper_lip=0.12, jaw=0.55), _SHUT),
    "disgusted": (_Habit((0.07, 0.11, 0.18), parts_from=0.35, upper_lip=0.9), _STILL),
    SLIGHTLY_OPEN: (_Habit((0.11, 0.16, 0.3), upper_lip=0.3, jaw=0.5), _SHUT),
}
_WIDEST_GAP = 0.45


@dataclass(frozen=True)
class Parting:
    gap: float = 0.0
    """What closed lips open by."""
    upper_lip: float = 0.0
    jaw: float = 0.0
    smiling: float = 0.0
    """The inpainter's label."""
    closing: float = 0.0
    """The share of an open mouth's gap that goes. Either this or `gap` is zero."""


def parting_for(edits: Sequence[Edit]) -> Parting:
    asked = [
        (_HABITS[one.name][int(one.strength < 0)], abs(one.strength)) for one in edits if one.name in _HABITS
    ]
    gaps = [
        float(np.interp(strength, (habit.parts_from, 1, 1.5, 3), (0, *habit.gaps)))
        for habit, strength in asked
    ]
    closing = sum(strength / habit.closes_by for habit, strength in asked)
    # Edits that pull both ways cancel, with a shut mouth worth an ordinary smile.
    gap = sum(gaps) - closing * _SMILE.gaps[0]
    if gap <= 0:
        return Parting(closing=min(-gap / _SMILE.gaps[0], 1))
    shares = np.average([(habit.upper_lip, habit.jaw, habit.smiling) for habit, _ in asked], 0, gaps)
    return Parting(min(gap, _WIDEST_GAP), *shares.tolist())
