"""The 128×128 crop that the networks see, in training and in editing alike."""

import numpy as np

from hiedit.face.face import Face
from hiedit.imaging.geometry import Affine

CROP_SIZE = 128

# The mean of CelebA-HQ, made symmetric and placed with its eyes 37.5 px apart at a height of 48.
_MEAN_FACE = {
    33: (36.3, 47.1),
    133: (53.2, 48.9),
    362: (73.8, 48.9),
    263: (90.7, 47.1),
    168: (63.5, 46.1),
    2: (63.5, 76.7),
    61: (46.6, 86.4),
    291: (80.4, 86.4),
}


def align(face: Face) -> Affine:
    """`crop_from_photo`: the similarity that lays the face over the training mean."""
    return Affine.fit_similarity(face.points[list(_MEAN_FACE)], np.array(list(_MEAN_FACE.values())))
