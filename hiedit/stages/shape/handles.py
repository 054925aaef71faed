"""The mesh points that controls move or hold. The skin between them follows."""

import cv2
import numpy as np

from hiedit.face import mesh
from hiedit.imaging.geometry import Floats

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
_COVERING_NEARNESS, _COVERING_DEPTH = 0.03, 0.12


def on_silhouette(points: Floats) -> Floats:
    """The landmarks with the outline pushed out to their hull: a turned head hides its far outline."""
    centre = points[list(mesh.OUTLINE)].mean(axis=0)
    hull = cv2.convexHull(points.astype(np.float32))[:, 0] - centre
    normals = (np.roll(hull, -1, axis=0) - hull) @ np.array([[0, -1], [1, 0]])
    rays = points[list(mesh.OUTLINE)] - centre
    shares = (rays @ normals.T / (hull * normals).sum(axis=1)).max(axis=1)
    pushed = points.copy()
    pushed[list(mesh.OUTLINE)] = centre + rays / shares[:, None]
    return pushed


def hidden(solid: Floats) -> Floats:
    """One for each handle that lies behind another part of the mesh, which is given in face widths."""
    offsets = solid[HANDLES, None] - solid
    near = np.hypot(offsets[..., 0], offsets[..., 1]) < _COVERING_NEARNESS
    covered = (near & (offsets[..., 2] > _COVERING_DEPTH)).any(axis=1)
    return np.asarray(covered & ~np.isin(HANDLES, mesh.OUTLINE), float)
