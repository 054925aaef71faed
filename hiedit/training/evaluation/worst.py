"""A sheet of the edits that went worst. They are made again, so that no pictures pile up in memory."""

from collections.abc import Callable, Sequence

import numpy as np

from hiedit.edit import Edit
from hiedit.imaging.geometry import Pixels
from hiedit.nets.models import Models
from hiedit.sheets import portrait as head
from hiedit.sheets import sheet
from hiedit.training.evaluation.systems import System, read_portrait
from hiedit.training.evaluation.trials import Trial

_CASES = 3
# For each fault: its measure, and whether more or less of it is worse.
_FAULTS: dict[str, tuple[Callable[[Trial], float | None], int]] = {
    "log-odds shift": (lambda trial: trial.after - trial.before, -1),
    "identity": (lambda trial: trial.effects.identity, 1),
    "stretch": (lambda trial: getattr(trial.effects.distortion, "stretch", None), 1),
    "detail": (lambda trial: trial.effects.detail_kept, -1),
}


def worst_cases(system: System, models: Models, trials: Sequence[Trial]) -> Pixels:
    """A row for each fault, of different faces before and after."""
    rows = []
    for fault, (measure, sign) in _FAULTS.items():
        measured = [(value, trial) for trial in trials if (value := measure(trial)) is not None]
        measured.sort(key=lambda case: sign * case[0])
        worst_of_each = sorted(
            {case[1].file: case for case in measured}.values(), key=lambda case: -sign * case[0]
        )
        cases = worst_of_each[:_CASES]
        if row := [
            cell for value, trial in cases for cell in _pair(system, models, trial, f"{fault} {value:.2f}")
        ]:
            rows.append(row)
    blank = ("-", np.full_like(rows[0][0][1], 255))
    return sheet([row + [blank] * (max(map(len, rows)) - len(row)) for row in rows])


def _pair(system: System, models: Models, trial: Trial, finding: str) -> list[tuple[str, Pixels]]:
    portrait, edit = read_portrait(models, trial.file), Edit(trial.edit, trial.direction * trial.strength)
    if portrait is None:
        return []
    outcome, crop_from_photo = system.start(portrait)(edit), portrait.subject.crop_from_photo
    return [
        (ascii(trial.file.name)[1:-1], head(portrait.photo, crop_from_photo)),
        (f"{edit.name}={edit.strength:g}: {finding}", head(outcome.photo, crop_from_photo)),
    ]
