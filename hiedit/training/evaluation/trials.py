"""Each face is read once, then asked for every edit at every strength by every system."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hiedit.edit import Edit
from hiedit.imaging.geometry import Floats, Pixels
from hiedit.nets.models import Models
from hiedit.training.evaluation.measures import Distortion, detail, distortion
from hiedit.training.evaluation.recognition import SAME_PERSON, Recognizer
from hiedit.training.evaluation.sample import Picture
from hiedit.training.evaluation.scorer import Classifier, Reading, Scorer
from hiedit.training.evaluation.systems import Outcome, Portrait, System, read_portrait

_LEAST_SHIFT = 0.5


@dataclass(frozen=True)
class Plan:
    systems: Sequence[System]
    scorers: Sequence[Scorer]
    edits: Sequence[str]
    strengths: Sequence[float]
    """Above 0. Strength 0 is always tried as well."""
    recognizer: Recognizer | None = None


@dataclass(frozen=True)
class Effects:
    pixel_change: float
    """The mean absolute difference on the crop, where white is 1."""
    detail_kept: float
    distortion: Distortion | None
    identity: float | None


@dataclass(frozen=True, eq=False)
class Trial:
    file: Path
    system: str
    scorer: str
    edit: str
    strength: float
    direction: int
    before: float
    after: float
    """The scorer's log-odds for what was asked."""
    effects: Effects
    features: tuple[Floats, Floats]
    """The scorer's, before and after."""

    @property
    def flipped(self) -> bool:
        return self.after > 0

    @property
    def succeeded(self) -> bool:
        """Unlike a flip, this does not depend on how far from the scorer's boundary the face began."""
        return self.after - self.before >= _LEAST_SHIFT and (self.effects.identity or 0) < SAME_PERSON


@dataclass(frozen=True)
class Visit:
    picture: Picture
    found: bool = False
    editable: bool = False
    trials: Sequence[Trial] = ()


def visit(plan: Plan, models: Models, picture: Picture) -> Visit:
    portrait = read_portrait(models, picture.path)
    if portrait is None:
        return Visit(picture)
    return Visit(picture, True, portrait.is_editable, list(_Sitting(plan, portrait).trials(picture.labels)))


class _Sitting:
    """Many outcomes equal the input, so the networks' answers are remembered by their pixels."""

    def __init__(self, plan: Plan, portrait: Portrait) -> None:
        self._plan, self._portrait, self._crop = plan, portrait, portrait.subject.crop
        self._detail = detail(portrait.photo, portrait.subject.face)
        self._readings: dict[tuple[Classifier, bytes], Reading] = {}
        self._embeddings: dict[bytes, Floats] = {}

    def trials(self, labels: dict[str, float]) -> Iterator[Trial]:
        directions = {edit: way for edit in self._plan.edits if (way := self._direction(edit, labels))}
        for system in self._plan.systems:
            editing = system.start(self._portrait)
            for edit in (edit for edit in directions if edit in system.edits):
                for strength in (0.0, *self._plan.strengths):
                    outcome = editing(Edit(edit, directions[edit] * strength))
                    yield from self._scored(system, edit, strength, directions[edit], outcome)

    def _direction(self, edit: str, labels: dict[str, float]) -> int:
        """Away from the face's label, or else the scorer's. Only neutral faces are asked for expressions."""
        classifier = self._plan.scorers[0].by_label[edit]

        def shows(label: str) -> bool:
            if label in labels:
                return labels[label] >= 0.5
            return self._read(classifier, self._crop).log_odds[label] > 0

        if classifier.is_of_expressions:
            return int(shows("neutral") != (edit == "neutral"))
        return -1 if shows(edit) else 1

    def _scored(
        self, system: System, edit: str, strength: float, way: int, outcome: Outcome
    ) -> Iterator[Trial]:
        effects = self._effects(outcome)
        for scorer in self._plan.scorers:
            before, after = (self._read(scorer.by_label[edit], crop) for crop in (self._crop, outcome.crop))
            yield Trial(
                file=self._portrait.path,
                system=system.name,
                scorer=scorer.name,
                edit=edit,
                strength=strength,
                direction=way,
                before=way * before.log_odds[edit],
                after=way * after.log_odds[edit],
                effects=effects,
                features=(before.features, after.features),
            )

    def _effects(self, outcome: Outcome) -> Effects:
        portrait, identity = self._portrait, None
        if recognizer := self._plan.recognizer:
            before, after = (self._embedding(recognizer, crop) for crop in (self._crop, outcome.crop))
            identity = float(np.linalg.norm(after - before))
        return Effects(
            pixel_change=float(np.abs(outcome.crop.astype(np.int16) - self._crop).mean() / 255),
            detail_kept=detail(outcome.photo, portrait.subject.face) / self._detail if self._detail else 1.0,
            distortion=None if outcome.vectors is None else distortion(outcome.vectors, portrait.points),
            identity=identity,
        )

    def _read(self, classifier: Classifier, crop: Pixels) -> Reading:
        if (key := (classifier, crop.tobytes())) not in self._readings:
            self._readings[key] = classifier.read(crop)
        return self._readings[key]

    def _embedding(self, recognizer: Recognizer, crop: Pixels) -> Floats:
        if (key := crop.tobytes()) not in self._embeddings:
            self._embeddings[key] = recognizer.embedding(crop, self._portrait.points)
        return self._embeddings[key]
