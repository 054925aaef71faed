"""One face's smooth field: every edit of shape summed, protected and kept free of folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hiedit.edit import Edit
from hiedit.imaging.geometry import Floats
from hiedit.stages.background import with_still_background
from hiedit.stages.flow import LEAST_DETERMINANT, flowed, least_determinant
from hiedit.stages.holding import find_covers, with_covers_held
from hiedit.stages.irises import with_round_irises
from hiedit.stages.learned import KIND, learned_vectors
from hiedit.stages.shape import shape_vectors
from hiedit.stages.shape.controls import CONTROLS
from hiedit.stages.subject import Subject

_EASING = 0.85
_MOSTLY_HELD = 0.2
"""When less than this share of the movement is left, the user is told why."""


@dataclass(frozen=True, eq=False)
class Reshaped:
    vectors: Floats
    """On the subject's grid."""
    warnings: tuple[str, ...] = ()


def prepare(subject: Subject, edits: Sequence[Edit]) -> None:
    """Work that `reshape` will otherwise do itself, for a thread that is free."""
    makers = subject.models.makers(KIND)
    if any(edit.strength and (edit.name in makers or edit.name in CONTROLS) for edit in edits):
        find_covers(subject)


def reshape(subject: Subject, edits: Sequence[Edit]) -> Reshaped:
    asked = learned_vectors(subject, edits) + shape_vectors(subject, edits)
    if not asked.any():
        return Reshaped(asked)
    allowed, warnings = with_covers_held(subject, asked), []
    if np.vdot(allowed, asked) < _MOSTLY_HELD * np.vdot(asked, asked):
        warnings.append("most of what this edit moves is covered, and the cover is left in place")
    allowed = with_still_background(subject, allowed)
    share = 1.0
    while least_determinant(vectors := flowed(allowed * share)) < LEAST_DETERMINANT:
        share *= _EASING
    if share < 1:
        warnings.append(f"eased to {share:.0%} of the strength, since more would fold the picture")
    return Reshaped(with_round_irises(subject.grid, vectors), tuple(warnings))
