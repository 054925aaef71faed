"""One face's smooth field: every edit of shape summed, protected and kept free of folds."""

from collections.abc import Sequence
from dataclasses import dataclass

from hiedit.edit import Edit
from hiedit.imaging.geometry import Floats
from hiedit.stages.flow import flowed, least_determinant
from hiedit.stages.irises import with_round_irises
from hiedit.stages.learned import learned_vectors
from hiedit.stages.shape import shape_vectors
from hiedit.stages.subject import Subject

_LEAST_DETERMINANT = 0.03
_EASING = 0.9


@dataclass(frozen=True, eq=False)
class Reshaped:
    vectors: Floats
    """On the subject's grid."""
    warnings: tuple[str, ...] = ()


def reshape(subject: Subject, edits: Sequence[Edit]) -> Reshaped:
    asked = learned_vectors(subject, edits) + shape_vectors(subject, edits)
    share = 1.0
    while True:
        vectors = with_round_irises(subject.grid, flowed(asked * share))
        if least_determinant(vectors) >= _LEAST_DETERMINANT:
            break
        share *= _EASING
    warnings = (
        () if share == 1 else (f"eased to {share:.0%} of the strength, since more would fold the picture",)
    )
    return Reshaped(vectors, warnings)
