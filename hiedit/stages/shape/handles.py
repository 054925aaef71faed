"""The mesh points that controls move or hold. The skin between them follows."""

import numpy as np

from hiedit.face import mesh
from hiedit.imaging.geometry import Floats, hull

_LEFT_IRIS, _RIGHT_IRIS = mesh.IRISES

# The viewer's left half of each part, from the outside or the top to the middle or the foot.
UPPER_LID, LOWER_LID = mesh.UPPER_LIDS[0], mesh.LOWER_LIDS[0]
IRIS = (_LEFT_IRIS[3], _LEFT_IRIS[0], _LEFT_IRIS[1])
LIDS = mesh.EYES[0]
BROW_TOP, BROW_FOOT = mesh.BROWS[0][:5], mesh.BROWS[0][:4:-1]
NOSE_SIDE, NOSE_BASE = mesh.NOSE_SIDES[0], mesh.NOSE_BASE[:5]
NOSE = (*mesh.NOSE_RIDGE, *NOSE_SIDE, *NOSE_BASE, mesh.NOSE_TIP_SIDES[0])
UPPER_LIP, UPPER_SEAM = mesh.UPPER_LIP_OUTER[:6], mesh.UPPER_LIP_INNER[:6]
LOWER_LIP, LOWER_SEAM = mesh.LOWER_LIP_OUTER[:6], mesh.LOWER_LIP_INNER[:6]
OUTLINE = (mesh.FOREHEAD, *mesh.OUTLINE[:17:-1])

_SYMMETRIC_CURVES = (
    mesh.UPPER_LIDS[0] + mesh.UPPER_LIDS[1],
    mesh.LOWER_LIDS[0] + mesh.LOWER_LIDS[1],
    (*IRIS, _RIGHT_IRIS[3], _RIGHT_IRIS[0], _RIGHT_IRIS[1]),
    BROW_TOP + mesh.BROWS[1][:5],
    BROW_FOOT + mesh.BROWS[1][:4:-1],
    NOSE_SIDE + mesh.NOSE_SIDES[1][::-1],
    mesh.NOSE_BASE,
    mesh.NOSE_TIP_SIDES,
    mesh.UPPER_LIP_OUTER,
    mesh.UPPER_LIP_INNER,
    mesh.LOWER_LIP_INNER,
    mesh.LOWER_LIP_OUTER,
    mesh.OUTLINE[1:],
    *((point,) for point in (*mesh.NOSE_RIDGE, mesh.FOREHEAD)),
)
MIRROR = {point: twin for curve in _SYMMETRIC_CURVES for point, twin in zip(curve, curve[::-1], strict=True)}
HANDLES = sorted(MIRROR)

# In face widths.
_COVERING_NEARNESS, _COVERING_DEPTH, _CROWDING = 0.03, 0.17, 0.022
_SLACK, _IRIS_SLACK = 1e-3, 4e-3


def on_silhouette(points: Floats) -> Floats:
    """The landmarks with the outline pushed out to their hull: a turned head hides its far outline."""
    centre = points[list(mesh.OUTLINE)].mean(axis=0)
    rim = hull(points) - centre
    normals = (np.roll(rim, -1, axis=0) - rim) @ np.array([[0, -1], [1, 0]])
    rays = points[list(mesh.OUTLINE)] - centre
    shares = (rays @ normals.T / (rim * normals).sum(axis=1)).max(axis=1)
    pushed = points.copy()
    pushed[list(mesh.OUTLINE)] = centre + rays / shares[:, None]
    return pushed


def slack(points: Floats, depths: Floats) -> Floats:
    """How loosely the skin follows each point. The mesh is given in face widths."""
    distances = np.linalg.norm(points[HANDLES, None] - points, axis=2)
    behind = (distances < _COVERING_NEARNESS) & (depths[HANDLES, None] - depths > _COVERING_DEPTH)
    on_outline = np.isin(HANDLES, mesh.OUTLINE)
    # Two handles that are close together and pull apart would make the field overshoot.
    crowded = distances[:, HANDLES][:, ~on_outline].min(axis=1) < _CROWDING
    hidden = behind.any(axis=1) & [MIRROR[point] != point for point in HANDLES]
    in_iris = np.isin(HANDLES, mesh.IRISES)
    loose = np.zeros(len(points))
    loose[HANDLES] = np.select([np.where(on_outline, crowded, hidden), in_iris], [1, _IRIS_SLACK], _SLACK)
    return loose


def at_handles(values: Floats) -> Floats:
    """The handles' values, then more between the lips, which keep teeth from following a lip that swells."""
    upper, lower = (values[list(seam[2:-2])] for seam in (mesh.UPPER_LIP_INNER, mesh.LOWER_LIP_INNER))
    return np.concatenate([values[HANDLES], (3 * upper + lower) / 4, (upper + 3 * lower) / 4])
