"""What happened to each input, told as text or as JSON."""

from __future__ import annotations

import json
import os
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from hiedit.cli.progress import ProgressBar
from hiedit.cli.streams import Place, Stream, print_message, print_result
from hiedit.errors import HieditError, InputError, NoFaceError, first_line

if TYPE_CHECKING:
    from hiedit.result import FoundFace

SOME_FAILED = 7


class Status(StrEnum):
    EDITED = "edited"
    INSPECTED = "inspected"
    SKIPPED = "skipped"
    NO_FACE = "no_face"
    ERROR = "error"


@dataclass(frozen=True)
class Report:
    input: str
    status: Status
    output: Place | None = None
    notes: tuple[str, ...] = ()
    faces: Sequence[FoundFace] = ()
    scores: Sequence[Mapping[str, float]] | None = None
    """For each face, if they were asked for."""
    exit_code: int = 0
    """Of a run with this input alone."""

    @classmethod
    def of_failure(cls, name: str, error: Exception) -> Report:
        failure = explained(error)
        status = Status.NO_FACE if isinstance(error, NoFaceError) else Status.ERROR
        faces = getattr(error, "faces", ())
        return cls(name, status, notes=(str(failure),), faces=faces, exit_code=failure.exit_code)

    def to_json(self) -> str:
        faces = [_face_json(face) for face in self.faces]
        for face, scores in zip(faces, self.scores or (), strict=False):
            face["scores"] = {name: round(score, 3) for name, score in scores.items()}
        output = None if self.output is None else str(self.output)
        message = "; ".join(self.notes)
        return json.dumps(
            {"input": self.input, "output": output, "status": self.status, "message": message, "faces": faces}
        )


def explained(error: Exception) -> HieditError:
    """Any failure as one line with an exit code."""
    if isinstance(error, HieditError):
        return error
    if isinstance(error, MemoryError):
        return InputError("too large for this machine's memory")
    if os.environ.get("HIEDIT_TRACEBACK"):
        import traceback

        traceback.print_exception(error)
    return HieditError(
        f"a bug in hiedit: {type(error).__name__}: {first_line(error)}; HIEDIT_TRACEBACK=1 shows where"
    )


class Reporter:
    """Tells of each input as it is done, and sums up a batch."""

    def __init__(self, total: int, is_batch: bool, as_json: bool) -> None:
        self._is_batch, self._as_json = is_batch, as_json
        self._counts: Counter[Status] = Counter()
        self._last_exit_code = 0
        self._any_done = False
        self._progress = ProgressBar(total, sys.stderr if is_batch else None)

    def tell(self, report: Report) -> None:
        self._counts[report.status] += 1
        self._last_exit_code = report.exit_code
        self._any_done |= report.output is not None or report.status is Status.INSPECTED
        self._progress.clear()
        for message in self._messages(report):
            print_message(f"{report.input}: {message}")
        for line in self._results(report):
            print_result(line)
        self._progress.advance(took_work=report.status is not Status.SKIPPED)

    def sum_up(self) -> None:
        self._progress.clear()
        if self._is_batch:
            words = {Status.NO_FACE: "with no face to edit", Status.ERROR: "failed"}
            counts = [f"{self._counts[one]} {words.get(one, one)}" for one in Status if self._counts[one]]
            print_message(", ".join(counts) or "no files")

    @property
    def exit_code(self) -> int:
        if not self._is_batch:
            return self._last_exit_code
        if self._counts[Status.ERROR]:
            return SOME_FAILED
        return NoFaceError.exit_code if self._counts[Status.NO_FACE] and not self._any_done else 0

    def _messages(self, report: Report) -> list[str]:
        if report.status is Status.SKIPPED and self._is_batch:
            return [] if self._as_json else [f"skipped: {note}" for note in report.notes]
        warned = report.faces if report.status is Status.EDITED else ()
        return [*(f"face {face.index}: {text}" for face in warned for text in face.warnings), *report.notes]

    def _results(self, report: Report) -> list[str]:
        if report.output is Stream.STANDARD:
            return []
        if self._as_json:
            return [report.to_json()]
        written = [str(report.output)] if report.output and report.status is not Status.SKIPPED else []
        if report.status is not Status.INSPECTED:
            return written
        described = zip(report.faces, report.scores or (), strict=False)
        return [*(f"{report.input}: {_face_text(face, scores)}" for face, scores in described), *written]


def _face_json(face: FoundFace) -> dict[str, Any]:
    return {
        "index": face.index,
        "box": astuple(face.box),
        "edited": face.edited,
        "warnings": face.warnings,
        "editable": face.editable,
        "width": round(face.width, 1),
        "pose": {name: round(degrees, 1) for name, degrees in asdict(face.pose).items()},
        "confidence": round(face.confidence, 3),
    }


def _face_text(face: FoundFace, scores: Mapping[str, float]) -> str:
    box = ",".join(map(str, astuple(face.box)))
    pose = ", ".join(f"{name} {round(degrees)}" for name, degrees in asdict(face.pose).items())
    shown_scores = ", ".join(f"{name} {score:.2f}" for name, score in scores.items())
    return "; ".join(filter(None, [f"face {face.index} at {box}", pose, shown_scores, *face.warnings]))
