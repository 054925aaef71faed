"""Keeps the background still behind a moving outline, and its straight lines straight."""

import cv2
import numpy as np

from hiedit.face import mesh
from hiedit.face.parts import Part
from hiedit.imaging.geometry import Floats, pixel_centres
from hiedit.imaging.matting import blurred
from hiedit.stages.grid import scaled, smoothstep
from hiedit.stages.regions import Region, distance_to, lengths, likelihood, polygons
from hiedit.stages.subject import Subject

_SLOWING = 1.0
"""Speed lost per distance from the head. The strip that a shrinking head bares is stretched e times."""
_SOFTNESS = 0.25
_SLIDING_COST, _LEAST_FAVOUR, _FAINTEST_LINE = 0.04, 0.04, 0.02
# In face widths.
_VISIBLE_STEP, _SLIDING_DEPTH = 0.003, 0.09
_SHORTEST_LINE, _CLEAR_OF_HEAD, _LINE_REACH = 0.05, 0.035, 0.03


def with_still_background(subject: Subject, vectors: Floats) -> Floats:
    """Only a strip beside the head, as wide as the head's step, takes up the movement."""
    width, head = subject.grid.face_width, subject.remember(_head)
    step = lengths(vectors)[~head].max(initial=0)
    if step == 0:
        return vectors
    if step > _VISIBLE_STEP * width:
        vectors = _slid_along_lines(subject, vectors)
    # A head that grows keeps its pace over the background that it covers.
    halfway = pixel_centres(subject.grid.box) + vectors / 2
    swept = head | (cv2.remap(head.astype(np.float32), halfway, None, cv2.INTER_LINEAR) > 0.5)
    # The longer the paths along the edge, the more its stairs would shear them.
    distance = blurred(distance_to(swept), max(_SOFTNESS * step, 0.7))
    kept = (1 - _SLOWING * distance / np.maximum(lengths(vectors), np.float32(1e-6))).clip(0)
    return scaled(vectors, kept)


def _head(subject: Subject) -> Region:
    grid = subject.grid
    outline = polygons(grid, [grid.points[list(mesh.OUTLINE)]])
    return (likelihood(subject, Part.BACKGROUND, Part.CLOTHES) < 0.5) | outline


def _slid_along_lines(subject: Subject, vectors: Floats) -> Floats:
    """An edge that slides along itself looks the same, so the head's edge takes the way that lines run."""
    reach = _LINE_REACH * subject.grid.face_width
    (tx, ty, nearness), normals = subject.remember(_edge), subject.remember(_line_normals)
    x, y = np.moveaxis(vectors, 2, 0).copy()
    # Where lines of two directions meet the head, only one kind can stay straight: the one nearer to its way.
    crossing = (normals[0] * x * x + 2 * normals[1] * x * y + normals[2] * y * y) / (x * x + y * y + 1e-12)
    favour = (1 - crossing) ** 2 + _LEAST_FAVOUR
    xx, xy, yy = (blurred(plane * favour, reach) for plane in normals)
    lx, ly = xx * tx + xy * ty, xy * tx + yy * ty
    # Least squares for the slide, which has a small cost of its own.
    cost = _SLIDING_COST * (xx + yy + _FAINTEST_LINE / reach)
    slide = nearness * (lx * x + ly * y) / (lx * tx + ly * ty + cost)
    return np.dstack([x - slide * tx, y - slide * ty])


def _edge(subject: Subject) -> tuple[Floats, Floats, Floats]:
    """The x and y of the direction of the head's edge, and a weight that fades into the head."""
    width, head = subject.grid.face_width, subject.remember(_head)
    depth = distance_to(~head)
    down, across = map(np.asarray, np.gradient(blurred(depth - distance_to(head), _LINE_REACH * width)))
    return -down, across, smoothstep(1 - depth / (_SLIDING_DEPTH * width))


def _line_normals(subject: Subject) -> Floats:
    """3 × height × width: on each straight line of the background, xx, xy and yy of its unit normal."""
    head = subject.remember(_head)
    grid, width = subject.grid, subject.grid.face_width
    view = subject.pyramid.view(grid.grid_from_photo, max(head.shape))[grid.box.slices]
    grey = cv2.cvtColor(view, cv2.COLOR_RGB2GRAY)
    # The head is blanked, which saves time.
    grey[head] = 0
    found = cv2.createLineSegmentDetector(quant=1.0).detect(grey)[0]
    from_head = distance_to(head)
    drawn = np.zeros((*head.shape, 3), np.float32)
    for ends in np.reshape([] if found is None else found, (-1, 2, 2)):
        length = np.linalg.norm(ends[1] - ends[0])
        cells = np.rint(ends).astype(int).clip(0, (grid.box.width - 1, grid.box.height - 1))
        # The head's own edge has straight stretches too.
        if (
            length > _SHORTEST_LINE * width
            and from_head[cells[:, 1], cells[:, 0]].max() > _CLEAR_OF_HEAD * width
        ):
            y, x = (ends[1] - ends[0]) * (1, -1) / length
            cv2.line(drawn, cells[0], cells[1], (x * x, x * y, y * y))
    return np.moveaxis(drawn, 2, 0).copy()
