"""Finding the faces of a photo: from coarse windows to fine ones, and only as far as can pay."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from hiedit.errors import NoFaceError, UsageError
from hiedit.face.confirmation import LEAST_SCORE, Sighting, examine
from hiedit.face.detection import Detection, Square, detect
from hiedit.face.face import Face
from hiedit.face.landmarks import locate, square_around
from hiedit.imaging.geometry import Box
from hiedit.imaging.pyramid import Pyramid
from hiedit.nets.models import Models
from hiedit.threads import Spread

_WINDOW_PER_SMALLEST_FACE = 16
_OVERLAP = 0.2
_SMALLEST_SOUGHT = 36
"""Pixels. Somewhat less than can be edited."""
_FEW_WINDOWS, _MOST_WINDOWS, _MOST_WINDOWS_FOR_CROWD = 6, 64, 256
_CROWD = 5
_ALL_TURNS = frozenset(range(4))
_ENOUGH_IN_BOX = 0.75


def find_faces(models: Models, pyramid: Pyramid, spread: Spread = map) -> list[Face]:
    """Every face that both networks confirm, from left to right. `spread` never changes the result."""
    search, frame = _Search(models, pyramid, spread), pyramid.frame
    (whole,) = windows = _windows(frame, 1)
    # The detector misses a face that fills its window.
    search.scan([whole, Square(whole.x, whole.y, 2 * whole.side)])
    across = 1
    while True:
        across *= 2
        finer = _windows(frame, across)
        if not _can_pay(search.faces, windows[0].side, len(finer)):
            return sorted(search.faces, key=lambda face: face.box.x + face.box.right)
        search.scan(windows := finer)


def with_face_in(models: Models, pyramid: Pyramid, box: Box, faces: list[Face]) -> tuple[list[Face], int]:
    """`faces` with the one that a user has boxed, which is then beyond doubt, and its place among them.

    A face that is new comes last, so that the others keep their numbers.
    """
    named = f"the box {box.x},{box.y},{box.width},{box.height}"
    if not (box & pyramid.frame).area:
        raise UsageError(f"{named} lies outside the photo of {pyramid.frame.width}×{pyramid.frame.height} px")
    box &= pyramid.frame
    face = next((face for face in faces if _overlap(face.box & pyramid.frame, box) > 0.5), None)
    face = face or _best_in(models, pyramid, box)
    if face is None:
        raise NoFaceError(f"no face in {named}")
    place = next(
        (at for at, other in enumerate(faces) if _is_same(square_around(other), square_around(face))),
        len(faces),
    )
    vouched = replace([*faces, face][place], confidence=1.0)
    return [*faces[:place], vouched, *faces[place + 1 :]], place


class _Search:
    def __init__(self, models: Models, pyramid: Pyramid, spread: Spread) -> None:
        self._detect = partial(detect, models, pyramid, least_score=LEAST_SCORE)
        self._examine = partial(examine, models, pyramid)
        self._frame, self._spread = pyramid.frame, spread
        self._sightings: list[Sighting] = []
        self._examined: list[Detection] = []

    @property
    def faces(self) -> list[Face]:
        return [sighting.judged for sighting in self._sightings]

    def scan(self, windows: Sequence[Square]) -> None:
        """Looks through the windows every way up that the faces found so far make likely."""
        done: frozenset[int] = frozenset()
        turns = self._likely_turns() or frozenset([0])
        while turns:
            turned = [replace(one, radians=turn * math.pi / 2) for turn in sorted(turns) for one in windows]
            self._confirm([one for found in self._spread(self._detect, turned) for one in found])
            done |= turns
            turns = (self._likely_turns() or (_ALL_TURNS if len(windows) <= _FEW_WINDOWS else done)) - done

    def _likely_turns(self) -> frozenset[int]:
        """In quarters. The detector sees a face within 60° of level, so a mere tilt calls for no turn."""
        rolls = [face.pose.roll for face in self.faces]
        turns = frozenset(0 if abs(roll) < 60 else round(roll / 90) % 4 for roll in rolls)
        return _ALL_TURNS if len(turns) > 1 else turns

    def _confirm(self, candidates: Iterable[Detection]) -> None:
        waiting = sorted(candidates, key=lambda candidate: -candidate.score)
        # Candidates that share a place wait for the best of them, which mostly settles it.
        while waiting := [candidate for candidate in waiting if self._is_news(candidate)]:
            apart: list[Detection] = []
            for candidate in waiting:
                if not any(_is_same(candidate.square, other.square) for other in apart):
                    apart.append(candidate)
            self._examined += apart
            found = [one for one in self._spread(self._examine, apart) if one and one.is_face(self._frame)]
            self._sightings = _distinct([*self._sightings, *found])

    def _is_news(self, candidate: Detection) -> bool:
        square = candidate.square
        if any(
            one.square.holds_centre_of(square) and square.side < 2 * one.square.side
            for one in self._sightings
        ):
            return False
        # A place that failed gets another look only for a clearly better score.
        return not any(
            old.square.holds_centre_of(square)
            and 0.5 < square.side / old.square.side < 2
            and candidate.score < old.score + 0.15
            for old in self._examined
        )


def _can_pay(faces: Sequence[Face], last_side: float, window_count: int) -> bool:
    """Whether windows finer than the last could find a face that matters."""
    seen_from = last_side / _WINDOW_PER_SMALLEST_FACE
    if seen_from <= _SMALLEST_SOUGHT:
        return False
    if window_count > (_MOST_WINDOWS_FOR_CROWD if len(faces) >= _CROWD else _MOST_WINDOWS):
        return False
    widths = [face.width for face in faces] or [0]
    # The main faces go down to a third of the largest. Bystanders are sought further while that is cheap.
    share = 1 / 7 if window_count <= _FEW_WINDOWS else 1 / 3
    # Where one face was only just seen, its neighbour was only just missed.
    return seen_from > min(max(widths) * share, min(widths) / 1.2)


def _windows(frame: Box, across: int) -> list[Square]:
    """Overlapping squares that cover the frame, `across` of them along its longer side."""
    side = max(frame.width, frame.height) / (across - (across - 1) * _OVERLAP)

    def centres(length: int) -> list[float]:
        count = math.ceil((length - side) / (side * (1 - _OVERLAP)) - 1e-6) + 1
        spaced = np.linspace(side / 2, length - side / 2, count) if count > 1 else [length / 2]
        return [float(centre) - 0.5 for centre in spaced]

    return [Square(x, y, side) for y in centres(frame.height) for x in centres(frame.width)]


def _distinct(sightings: Iterable[Sighting]) -> list[Sighting]:
    """Of two readings of one place, such as a face and its eye, the more convincing."""
    kept: list[Sighting] = []
    for sighting in sorted(sightings, key=lambda one: -one.evidence):
        if not any(_is_same(sighting.square, other.square) for other in kept):
            kept.append(sighting)
    return kept


def _is_same(one: Square, other: Square) -> bool:
    return one.holds_centre_of(other) or other.holds_centre_of(one)


def _overlap(one: Box, other: Box) -> float:
    shared = (one & other).area
    return shared / (one.area + other.area - shared)


def _best_in(models: Models, pyramid: Pyramid, box: Box) -> Face | None:
    """The user's word stands in for some of the evidence."""
    square = Square(box.x + (box.width - 1) / 2, box.y + (box.height - 1) / 2, max(box.width, box.height))
    sightings: list[Sighting | None] = []
    for radians in np.arange(4) * math.pi / 2:
        found = detect(models, pyramid, Square(square.x, square.y, 2.5 * square.side, radians), LEAST_SCORE)
        inside = [one for one in found if square.holds_centre_of(one.square)]
        sightings += [examine(models, pyramid, one) for one in inside[:1]]
        if face := locate(models, pyramid, Square(square.x, square.y, square.side, radians)):
            sightings.append(Sighting(face, LEAST_SCORE))
    credible = [
        one
        for one in sightings
        if one
        and one.evidence >= _ENOUGH_IN_BOX
        and (Box(int(one.square.x), int(one.square.y), 1, 1) & box).area
    ]
    return max(credible, key=lambda one: one.evidence).face if credible else None
