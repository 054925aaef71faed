"""Tells a face from a thing that looks like one, and which way up it is."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from hiedit.face.detection import VIEW_SIZE, Detection, Square, detect
from hiedit.face.face import Face
from hiedit.face.landmarks import locate, square_around
from hiedit.imaging.geometry import Box
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models

LEAST_SCORE = 0.3
"""Of a detection that earns a closer look. A face that is tiny or upside down scores little more."""

STEEP_YAW = 30
"""In degrees of the mesh, which turns less than the head does: this is about 45° of a real turn."""

# Evidence is the detector's score plus the landmark network's log-odds over 40. A clear face has 0.85 and 28.
# Either network alone is fooled: the detector by round things, the other by faces that are upside down.
_LOG_ODDS_PER_SCORE = 40
_SURE, _ENOUGH, _ENOUGH_FOR_PART = 1.3, 1.05, 0.78
_EVIDENCE_PER_LOG_ODDS = 0.1
_CUT_BY_EDGE = 0.85
"""The share of a face's box that is within the frame."""
_CLEAR_SCORE, _WORTH_LANDMARKS = 0.75, 0.55

_CLOSE_WINDOW_PER_FACE = 4
_LEAST_WIDTH = 16

# In CelebA-HQ a tenth of a face has its middle tone, and at most four tenths.
_SAME_TONE, _MOST_IN_ONE_TONE = 0.03, 0.6


@dataclass(frozen=True, eq=False)
class Sighting:
    face: Face
    score: float
    """The detector's."""

    @cached_property
    def square(self) -> Square:
        return square_around(self.face)

    @property
    def evidence(self) -> float:
        log_odds = math.log(self.face.confidence / max(1 - self.face.confidence, 1e-15))
        return self.score + log_odds / _LOG_ODDS_PER_SCORE

    @property
    def judged(self) -> Face:
        """The face, with the confidence of both networks. Below a half, it is worth only a report."""
        return replace(
            self.face, confidence=1 / (1 + math.exp((_ENOUGH - self.evidence) / _EVIDENCE_PER_LOG_ODDS))
        )

    def is_face(self, frame: Box) -> bool:
        # Both networks doubt a face that they see only in part, so less will do to report one.
        box = self.face.box
        in_part = abs(self.face.pose.yaw) > STEEP_YAW or (box & frame).area < _CUT_BY_EDGE * box.area
        return self.evidence >= (_ENOUGH_FOR_PART if in_part else _ENOUGH) and self.face.width >= _LEAST_WIDTH


def examine(models: Models, pyramid: Pyramid, candidate: Detection) -> Sighting | None:
    """The most convincing reading of a candidate, trying other ways up only while there is doubt."""
    sightings = []
    if candidate.score >= _CLEAR_SCORE:
        sightings += _with_landmarks(models, pyramid, candidate)
    for quarters in range(4):
        if any(sighting.evidence >= _SURE for sighting in sightings):
            break
        closer = _closer_look(models, pyramid, candidate.square, quarters)
        if closer is None and quarters == 0:
            break
        if closer and closer.score >= _WORTH_LANDMARKS:
            sightings += _with_landmarks(models, pyramid, closer)
    return max(sightings, key=lambda sighting: sighting.evidence, default=None)


def _closer_look(models: Models, pyramid: Pyramid, square: Square, quarters: int) -> Detection | None:
    side, radians = square.side * _CLOSE_WINDOW_PER_FACE, square.radians + quarters * math.pi / 2
    found = detect(models, pyramid, replace(square, side=side, radians=radians), LEAST_SCORE)
    return next((one for one in found if square.holds_centre_of(one.square)), None)


def _with_landmarks(models: Models, pyramid: Pyramid, detection: Detection) -> list[Sighting]:
    face = locate(models, pyramid, detection.square)
    return [Sighting(face, detection.score)] if face and not _is_drawn(pyramid, face) else []


def _is_drawn(pyramid: Pyramid, face: Face) -> bool:
    """Both networks take a smiley for a face. But it is mostly one flat tone, where skin has shading."""
    view_from_photo = square_around(face).view_from_photo
    grey = cv2.cvtColor(pyramid.view(view_from_photo, VIEW_SIZE), cv2.COLOR_RGB2GRAY)
    hull = cv2.convexHull(view_from_photo(face.points).astype(np.int32))
    on_face = cv2.fillConvexPoly(np.zeros_like(grey), hull, (1,))
    tones = np.sort(grey[::2, ::2][on_face[::2, ::2] > 0]).astype(int)
    darkest, middle, lightest = tones[[len(tones) // 100, len(tones) // 2, -1 - len(tones) // 100]]
    return bool(np.mean(np.abs(tones - middle) <= _SAME_TONE * (lightest - darkest)) > _MOST_IN_ONE_TONE)
