"""Where hair thins out over skin. A light dye that misses this leaves the edge of a wig."""

import numpy as np

from hiedit.face import mesh
from hiedit.face.parts import VIEW_SIZE, Part
from hiedit.imaging.geometry import Floats, hull
from hiedit.imaging.matting import Matte, blurred, coarser, ramp, resized, spread
from hiedit.imaging.toning import luma, tripled
from hiedit.stages.appearance.regions import filled
from hiedit.stages.parsing import fine_parts
from hiedit.stages.regions import distance_to
from hiedit.stages.subject import Subject

# The tops of the brows, the corners of the eyes, the middle of each cheek, and the chin.
_FEATURES = [105, 334, 33, 263, 205, 425, mesh.CHIN]
# In cells: how far fine hairs and the hair's own shadow reach over the skin.
_REACH = 7
# In luma: fine detail of this size is an outline, and hair this much darker than skin shows on it.
_OUTLINE, _DARKER = 0.06, 0.2


def outer_skin(subject: Subject) -> Floats:
    """In the parser's view: the forehead, temples and sides of the face, where a hairline can be."""
    close = fine_parts(subject)
    middle = hull(close.view_from_photo(subject.face.points[_FEATURES]))
    away = ramp(blurred(filled([middle], VIEW_SIZE) / np.float32(255), 3), 0.15, 0)
    return ramp(close.of(Part.SKIN), 0.1, 0.9) * away


def fine_hairs(pixels: Floats, hair: Matte, dyed: Floats, skin: Floats, cell: float) -> Floats:
    """The share of hair in the `skin` beside it, by how much darker that is than skin further in."""
    tone, distance = luma(pixels), distance_to(coarser(hair.alpha, cell) >= 0.5)
    clear = coarser(skin, cell) ** 2 * ramp(distance, _REACH - 3, _REACH)
    usual = resized(spread(tripled(coarser(tone, cell)), clear), tone)[..., 0]
    contrast = usual - luma(hair.foreground)
    share = np.clip((usual - tone) / np.maximum(contrast, _DARKER), 0, 1) * ramp(contrast, 0, _DARKER)
    # It may be a shadow, which must not come out lighter than the skin beside it.
    share *= np.minimum(np.maximum(contrast, 0) / np.maximum(luma(dyed - hair.foreground), 1e-3), 1)
    near = resized(ramp(distance, _REACH, 1), tone)
    thin: Floats = share * near * np.minimum(2 * (skin + hair.alpha), 1) * ramp(blurred(skin, cell), 0, 0.3)
    return thin


def with_strands(pixels: Floats, change: Floats, slope: Floats, cell: float) -> tuple[Floats, Floats]:
    """Hair made as light as what lies behind it melts into a smooth band, so its strands are put back."""
    tone = luma(pixels)
    detail = tone - blurred(tone, 0.6 * cell)
    # An outline is far stronger than a strand, and would come back as a rim.
    faint = ramp(blurred(np.abs(detail), 0.5 * cell), _OUTLINE, _OUTLINE / 3)
    lost = np.maximum(-blurred(luma(slope), 0.5 * cell), 0) * faint * (luma(change) != 0)
    return change + tripled(lost * detail), slope + tripled(lost)
