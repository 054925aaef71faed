"""Which faces are meant, and which can be edited."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hiedit.errors import NoFaceError, UsageError
from hiedit.face.confirmation import STEEP_YAW
from hiedit.face.face import Face
from hiedit.imaging.geometry import Box

LEAST_WIDTH = 48
_MOST_YAW, _MOST_PITCH = 46, 50
_LEAST_CONFIDENCE = 0.5
_MAIN_SHARE = 1 / 3
_RULES = ("main", "all", "largest")


@dataclass(frozen=True)
class FaceChoice:
    """One of the rules `main`, `all` and `largest`, or else numbers that count from 1."""

    rule: str = ""
    numbers: frozenset[int] = frozenset()

    @classmethod
    def parse(cls, choice: str | int | Iterable[int]) -> FaceChoice:
        text = str(choice) if isinstance(choice, str) or not isinstance(choice, Iterable) else _joined(choice)
        if text.strip().lower() in _RULES:
            return cls(text.strip().lower())
        parts = [part.strip() for part in text.split(",")]
        if not all(re.fullmatch("0*[1-9][0-9]{0,8}", part) for part in parts):
            raise UsageError(
                f"choose faces by main, all, largest or numbers from 1 such as 1,3, not {text!r}"
            )
        return cls(numbers=frozenset(map(int, parts)))

    def among(self, faces: Sequence[Face]) -> set[int]:
        """The numbers of the chosen faces."""
        widths = {number: face.width for number, face in enumerate(faces, 1)}
        if not widths:
            raise NoFaceError("no face found")
        if missing := self.numbers - widths.keys():
            raise NoFaceError(f"there is no face {min(missing)}: the photo has {len(faces)}")
        if self.rule == "largest":
            return {max(widths, key=widths.__getitem__)}
        least = _MAIN_SHARE * max(widths.values()) if self.rule == "main" else 0
        return set(self.numbers) or {number for number, width in widths.items() if width >= least}


def parse_box(box: str | Box | Iterable[float]) -> Box:
    """From `X,Y,W,H`, or those four numbers."""
    if isinstance(box, Box):
        return box
    text = box if isinstance(box, str) else _joined(box)
    try:
        parsed = Box(*(round(float(part)) for part in text.split(",")))
        if min(parsed.width, parsed.height) > 0:
            return parsed
    except (ValueError, TypeError, OverflowError):
        pass
    raise UsageError(f"a box is X,Y,W,H in pixels, with a width and height above 0, not {text!r}")


def obstacle(face: Face) -> str | None:
    """Why this face cannot be edited well, if it cannot."""
    yaw, pitch = abs(face.pose.yaw), abs(face.pose.pitch)
    is_doubtful = face.confidence < _LEAST_CONFIDENCE
    # Near profile the mesh stops turning, and only the networks' doubt tells how far the head has gone.
    if yaw > (STEEP_YAW if is_doubtful else _MOST_YAW) or pitch > _MOST_PITCH:
        return "turned too far from the camera to edit"
    if face.width < LEAST_WIDTH:
        return f"too small to edit: {math.floor(face.width)} px wide, and {LEAST_WIDTH} are needed"
    if is_doubtful:
        return "cut too far by the edge of the photo to edit"
    return None


def _joined(numbers: Iterable[float]) -> str:
    return ",".join(map(str, numbers))
