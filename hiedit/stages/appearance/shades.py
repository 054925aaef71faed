"""The natural range of each hair colour. A network chooses the shade, but only within that range."""

from dataclasses import dataclass

import numpy as np

from hiedit.edit import Edit
from hiedit.imaging.geometry import Floats
from hiedit.stages.appearance.dye import Shade

AGE = "young"

_LEVEL_RANGE, _TINT_RANGE = 0.1, 0.015
_GRAYING = 0.55


@dataclass(frozen=True)
class _Goal:
    level: float
    red: float
    blue: float
    least_step: float = 0
    """In level: how far, and which way, even hair that is already past the goal moves."""

    @property
    def tint(self) -> Floats:
        # Green is whatever leaves the level as it is.
        return np.array([self.red, -(0.299 * self.red + 0.114 * self.blue) / 0.587, self.blue], np.float32)


_ADDING = {
    "black_hair": _Goal(-2.2, 0.02, 0.0, -0.35),
    "blond_hair": _Goal(0.4, 0.38, -0.62, 0.3),
    "brown_hair": _Goal(-1.15, 0.42, -0.5),
    "gray_hair": _Goal(0.2, 0.08, -0.09, 0.2),
}
_REMOVING = {
    "black_hair": _Goal(-0.85, 0.36, -0.46, 0.7),
    "blond_hair": _Goal(-1.45, 0.28, -0.32, -0.7),
    "brown_hair": _Goal(-2.1, 0.02, 0.0, -0.35),
    "gray_hair": _Goal(-1.5, 0.26, -0.3, -0.7),
}
_CONTRAST = 0.65


def as_colour(edit: Edit, before: Shade) -> Edit:
    """Age grays hair in part, and youth gives colour back to hair as far as it is gray."""
    if edit.name != AGE:
        return edit
    light = np.interp(before.level, (-1.4, -0.8), (0, 1))
    pale = np.interp(before.tint[0] - before.tint[2], (0.45, 0.7), (1, 0))
    return Edit("gray_hair", -edit.strength * (_GRAYING if edit.strength < 0 else float(light * pale)))


def natural(edit: Edit, before: Shade, predicted: Shade, dimness: float) -> Shade:
    """`dimness` is how far the photo's light lowers every level. A user's own colour has no known range."""
    goal = (_ADDING if edit.strength > 0 else _REMOVING).get(edit.name)
    if goal is None:
        return predicted
    aim = goal.level - dimness
    level = float(np.clip(predicted.level, aim - _LEVEL_RANGE, aim + _LEVEL_RANGE))
    tint = np.clip(predicted.tint, goal.tint - _TINT_RANGE, goal.tint + _TINT_RANGE)
    if goal.least_step:
        steps = (level - before.level) / goal.least_step
        level = before.level + max(steps, 1) * goal.least_step
        if edit.strength < 0:
            # Hair that is far from the colour keeps its own tint, and only moves further away.
            tint = before.tint + float(np.clip(steps + 0.5, 0, 1)) * (tint - before.tint)
    return Shade(level, _CONTRAST, tint, np.zeros(3, np.float32))
