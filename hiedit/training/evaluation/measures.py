"""What an edit does to the picture, whatever it was for."""

from dataclasses import dataclass

import cv2
import numpy as np

from hiedit.face import mesh
from hiedit.face.alignment import CROP_SIZE
from hiedit.face.face import Face
from hiedit.imaging.field import jacobian_determinant
from hiedit.imaging.geometry import Floats, Pixels, hull, pixel_centres
from hiedit.photo import Photo
from hiedit.stages.appearance.regions import filled
from hiedit.training.evaluation.systems import CROP

_MOST_STRETCH = 10.0
_BESIDE_THE_CUT = np.ones((7, 7), np.uint8)


@dataclass(frozen=True)
class Distortion:
    folded: bool
    stretch: float
    """The factor by which an area grows or shrinks, that all but a thousandth of the crop stays under."""
    eye_stretch: float
    """The mean factor inside the eyes."""
    movement: float
    """The mean length of the vectors, in the crop's pixels."""


def distortion(vectors: Floats, points: Floats) -> Distortion:
    """Leaves out what comes from between the lips, since a field that parts them is cut there on purpose."""
    places = pixel_centres(CROP) + vectors

    def comes_from(area: Pixels) -> Pixels:
        return np.asarray(cv2.remap(area, places, None, cv2.INTER_NEAREST)[:-1, :-1])

    cut = cv2.dilate(filled([points[list(mesh.INNER_MOUTH)]], CROP_SIZE), _BESIDE_THE_CUT)
    eyes = comes_from(filled([points[list(eye)] for eye in mesh.EYES], CROP_SIZE) / np.float32(255))
    areas = np.where(comes_from(cut) > 0, 1, jacobian_determinant(vectors))
    logs = np.abs(np.log(areas.clip(1 / _MOST_STRETCH, _MOST_STRETCH)))
    return Distortion(
        folded=bool(areas.min() <= 0),
        stretch=float(np.exp(np.quantile(logs, 0.999))),
        eye_stretch=float(np.exp((logs * eyes).sum() / max(eyes.sum(), 1))),
        movement=float(np.linalg.norm(vectors, axis=2).mean()),
    )


def detail(photo: Photo, face: Face) -> float:
    """The amplitude of the face's finest band, at the photo's own size."""
    box = face.box & photo.frame
    grey = cv2.cvtColor(photo.srgb(box), cv2.COLOR_RGB2GRAY).astype(np.float32)
    inside = np.zeros(grey.shape, np.uint8)
    cv2.fillConvexPoly(inside, np.rint(hull(face.points) - (box.x, box.y)).astype(np.int32), (1,))
    return float(cv2.mean(np.abs(grey - cv2.GaussianBlur(grey, (0, 0), 1)), inside)[0])


def frechet_distance(first: Floats, second: Floats) -> float:
    """Squared, as FID is, between Gaussians fitted to two sets of n × d features."""
    spreads = [(rows - rows.mean(axis=0, dtype=float)) / np.sqrt(len(rows) - 1) for rows in (first, second)]
    # With R from a QR of each, the trace of the covariances' root is a sum of singular values.
    one, other = (np.asarray(np.linalg.qr(spread, mode="r")) for spread in spreads)
    shared = np.linalg.norm(one @ other.T, "nuc")
    apart = np.square(first.mean(axis=0) - second.mean(axis=0)).sum()
    return max(float(apart + np.square(one).sum() + np.square(other).sum() - 2 * shared), 0.0)
