"""The form in which the networks take a picture."""

import numpy as np

from hiedit.imaging.geometry import Floats, Pixels


def as_planes(pixels: Pixels) -> Floats:
    """From 8-bit RGB: a batch of one, with channels first, from −1 to 1."""
    return pixels.transpose(2, 0, 1)[None] / np.float32(127.5) - 1
