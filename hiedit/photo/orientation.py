"""The eight ways in which a file's stored pixels are turned for display."""

from enum import IntEnum

import cv2
import numpy as np

from hiedit.imaging.geometry import Affine, Box, Pixels


class Orientation(IntEnum):
    """EXIF's values, each named for what a viewer does to the stored pixels."""

    UPRIGHT = 1
    MIRROR = 2
    TURN_HALF = 3
    FLIP = 4
    TRANSPOSE = 5
    TURN_RIGHT = 6
    TRANSVERSE = 7
    TURN_LEFT = 8

    @classmethod
    def _missing_(cls, value: object) -> "Orientation":
        # Viewers show a photo as stored when the tag is absent or makes no sense.
        return cls.UPRIGHT

    @property
    def _transposes(self) -> bool:
        return self >= 5

    @property
    def _mirrors(self) -> bool:
        return self in (2, 3, 6, 7)

    @property
    def _flips(self) -> bool:
        return self in (3, 4, 7, 8)

    @property
    def inverse(self) -> "Orientation":
        return Orientation({6: 8, 8: 6}.get(self, self))

    def turn(self, pixels: Pixels) -> Pixels:
        """Height × width × channel as displayed. Upright pixels are not copied."""
        if pixels.shape[2] > 4:
            return np.dstack([self.turn(pixels[..., :4]), self.turn(pixels[..., 4:])])
        turned = cv2.transpose(pixels) if self._transposes else pixels
        if self._mirrors or self._flips:
            turned = cv2.flip(turned, -1 if self._mirrors and self._flips else int(self._mirrors))
        return turned.reshape(*turned.shape[:2], -1)

    def displayed_frame(self, stored: Box) -> Box:
        return Box(0, 0, stored.height, stored.width) if self._transposes else stored

    def stored_from_displayed(self, stored: Box) -> Affine:
        displayed = self.displayed_frame(stored)
        across = [-1, 0, displayed.width - 1] if self._mirrors else [1, 0, 0]
        down = [0, -1, displayed.height - 1] if self._flips else [0, 1, 0]
        return Affine(np.array([down, across] if self._transposes else [across, down], float))
