"""Trials, summed up by edit and by group."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TypeVar

import numpy as np

from hiedit.training.evaluation.estimates import Estimate, mean_of, rate_of
from hiedit.training.evaluation.measures import frechet_distance
from hiedit.training.evaluation.recognition import SAME_PERSON
from hiedit.training.evaluation.trials import Trial, Visit

K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True)
class Row:
    system: str
    scorer: str
    strength: float
    edit: str | None
    """None for all edits together."""
    faces: int
    flip_rate: Estimate | None
    success: Estimate | None
    identity_distance: Estimate | None
    same_person: Estimate | None
    pixel_change: Estimate | None
    detail_kept: Estimate | None
    folded: Estimate | None
    stretch: Estimate | None
    eye_stretch: Estimate | None
    movement: Estimate | None
    frechet_scorer_features: float | None


@dataclass(frozen=True)
class Group:
    by: str
    name: str
    pictures: int
    found: Estimate | None
    editable: Estimate | None
    rows: list[Row]
    """Of its editable faces."""


@dataclass(frozen=True)
class Summary:
    pictures: int
    found: int
    editable: int
    rows: list[Row]
    groups: list[Group]


def summarise(visits: Sequence[Visit]) -> Summary:
    members: dict[tuple[str, str], list[Visit]] = defaultdict(list)
    for visit in visits:
        for group in visit.picture.groups:
            members[group].append(visit)
    groups = [_group(*group, members[group]) for group in sorted(members, key=_natural)]
    return Summary(
        len(visits),
        sum(visit.found for visit in visits),
        sum(visit.editable for visit in visits),
        _rows([trial for visit in visits for trial in visit.trials]),
        [_group("", "all", visits), *groups] if groups else [],
    )


def split_by(trials: Iterable[Trial], key: Callable[[Trial], K]) -> dict[K, list[Trial]]:
    parts = defaultdict(list)
    for trial in trials:
        parts[key(trial)].append(trial)
    return parts


def _natural(group: tuple[str, str]) -> tuple[str, str]:
    """Sorts 3-9 before 10-19."""
    return group[0], re.sub("[0-9]+", lambda digits: digits[0].zfill(9), group[1])


def _group(by: str, name: str, visits: Sequence[Visit]) -> Group:
    found, editable = [[visit.found] for visit in visits], [[visit.editable] for visit in visits]
    trials = [trial for visit in visits if visit.editable for trial in visit.trials if trial.strength]
    return Group(by, name, len(visits), rate_of(found), rate_of(editable), _rows(trials))


def _rows(trials: Sequence[Trial]) -> list[Row]:
    rows = []
    for alike in split_by(trials, lambda trial: (trial.system, trial.scorer, trial.strength)).values():
        edits = [
            _row(one, edit, _frechet(one)) for edit, one in split_by(alike, lambda trial: trial.edit).items()
        ]
        distances = [row.frechet_scorer_features for row in edits if row.frechet_scorer_features is not None]
        rows += [_row(alike, None, fmean(distances) if distances else None), *edits]
    return rows


def _frechet(trials: Sequence[Trial]) -> float | None:
    before, after = np.array([trial.features for trial in trials]).transpose(1, 0, 2)
    return frechet_distance(before, after) if len(trials) > 1 else None


def _row(trials: Sequence[Trial], edit: str | None, frechet: float | None) -> Row:
    faces = split_by(trials, lambda trial: trial.file).values()

    def each(measure: Callable[[Trial], float | None]) -> list[list[float]]:
        measured = ([value for value in map(measure, face) if value is not None] for face in faces)
        return [values for values in measured if values]

    def of_field(name: str) -> list[list[float]]:
        return each(lambda trial: getattr(trial.effects.distortion, name, None))

    distances = each(lambda trial: trial.effects.identity)
    return Row(
        trials[0].system,
        trials[0].scorer,
        trials[0].strength,
        edit,
        len(faces),
        flip_rate=rate_of(each(lambda trial: trial.flipped)),
        success=rate_of(each(lambda trial: trial.succeeded)),
        identity_distance=mean_of(distances),
        same_person=rate_of([[distance < SAME_PERSON for distance in face] for face in distances]),
        pixel_change=mean_of(each(lambda trial: trial.effects.pixel_change)),
        detail_kept=mean_of(each(lambda trial: trial.effects.detail_kept)),
        folded=rate_of(of_field("folded")),
        stretch=mean_of(of_field("stretch")),
        eye_stretch=mean_of(of_field("eye_stretch")),
        movement=mean_of(of_field("movement")),
        frechet_scorer_features=frechet,
    )
