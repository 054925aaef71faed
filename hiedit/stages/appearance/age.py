"""What age does to hair."""

import numpy as np

from hiedit.edit import Edit
from hiedit.stages.appearance.dye import Shade

AGE = "young"

_GRAYING = 0.6


def as_colour(edit: Edit, before: Shade) -> Edit:
    """Age grays hair in part, and youth gives colour back to hair as far as it is gray."""
    if edit.name != AGE:
        return edit
    light = np.interp(before.level, (-1.4, -0.8), (0, 1))
    pale = np.interp(before.tint[0] - before.tint[2], (0.45, 0.7), (1, 0))
    return Edit("gray_hair", -edit.strength * (_GRAYING if edit.strength < 0 else float(light * pale)))
