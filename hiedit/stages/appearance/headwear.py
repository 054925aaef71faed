"""Tells hair from what is worn on it. The parser wavers over turbans and braids, so it gets help."""

import cv2
import numpy as np

from hiedit.face.parts import VIEW_SIZE, Part
from hiedit.imaging.geometry import Floats, Pixels
from hiedit.imaging.matting import blurred, ramp
from hiedit.stages.parsing import beyond_photo, fine_parts
from hiedit.stages.subject import Subject

# Rows of the parser's view that lie above the eyes.
_CROWN = slice(95)
# Of the crown: below the first share, a hat is a slip of the parser, and above the second it is certain.
_SLIP, _CERTAIN = 0.04, 0.7
_SLIP_IF_CUT_OFF = 0.2
# In 8-bit Lab, where lightness counts half, as it changes with the light: these colours are one thing.
_ALIKE, _AXES = 14, (0.5, 1, 1)
# As a logarithm: cloth has less fine detail than this, and braids and tight curls have more.
_BRAIDED = 0.05


def fine_detail(colours: Pixels) -> Floats:
    """Of Lab colours, as a logarithm."""
    tone = np.log(colours[..., 0] + np.float32(20))
    return blurred(np.abs(tone - blurred(tone, 0.8)), 1.5)


def uncovered_hair(subject: Subject) -> Floats | None:
    """In the parser's close view. None where what looks like hair is all cloth."""
    close = fine_parts(subject)
    hair, hat = close.of(Part.HAIR), close.of(Part.HAT)
    head = ramp(hair + hat, 0.5, 0.9)
    share = (hat * head)[_CROWN].sum() / (head[_CROWN].sum() + 1e-6)
    edge = blurred(beyond_photo(subject, close.view_from_photo).astype(np.float32), 4) > 0.05
    is_cut_off = (head * edge)[_CROWN].sum() > 0.2 * head[_CROWN].sum()
    if share < (_SLIP_IF_CUT_OFF if is_cut_off else _SLIP):
        return hair + hat * head
    colours = cv2.cvtColor(subject.pyramid.view(close.view_from_photo, VIEW_SIZE), cv2.COLOR_RGB2Lab)
    of_hair, of_hat = (np.tensordot(part**2, colours) / ((part**2).sum() + 1e-6) for part in (hair, hat))
    if share < _CERTAIN and np.linalg.norm((of_hair - of_hat) * _AXES) < _ALIKE:
        inner = ramp(blurred(head, 2), 0.9, 1) + 1e-9
        return hair + hat * head if np.average(fine_detail(colours), weights=inner) > _BRAIDED else None
    # On real hair the parser has no doubt, so a little counts against it.
    return hair * ramp(blurred(hat, 2), 0.25, 0.05)
