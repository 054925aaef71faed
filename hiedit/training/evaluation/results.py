"""Runs a plan over a sample, and writes the folder of results."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import cv2

from hiedit.errors import NoFaceError
from hiedit.nets.models import Models
from hiedit.photo import write_atomically
from hiedit.threads import spread_over
from hiedit.training.evaluation.sample import Picture
from hiedit.training.evaluation.summary import Summary, summarise
from hiedit.training.evaluation.tables import report
from hiedit.training.evaluation.trials import Plan, Trial, Visit, visit
from hiedit.training.evaluation.worst import worst_cases
from hiedit.training.prepare import Track

_FORMAT_VERSION = 1
_TEXTS, _PLOT = ("results.md", "results.json", "trials.jsonl"), "accuracy-identity.png"


@dataclass(frozen=True)
class Results:
    plan: Plan
    visits: Sequence[Visit]
    summary: Summary

    def as_json(self) -> str:
        return json.dumps({"format": _FORMAT_VERSION, **asdict(self.summary)})

    def write(self, folder: Path) -> None:
        trials = [trial for visit in self.visits for trial in visit.trials]
        texts = (report(self.summary), [self.as_json()], map(_trial_json, trials))
        for name, lines in zip(_TEXTS, texts, strict=True):
            text = "".join(f"{line}\n" for line in lines)
            write_atomically(folder / name, text.encode(errors="backslashreplace"), overwrite=True)
        scorer = self.plan.scorers[0].name
        trials = [trial for trial in trials if trial.scorer == scorer]
        if self.plan.recognizer:
            from hiedit.training.evaluation.plot import accuracy_against_identity

            rows = [row for row in self.summary.rows if row.scorer == scorer]
            write_atomically(folder / _PLOT, accuracy_against_identity(rows, trials), overwrite=True)
        models, editable = Models(), {visit.picture.path for visit in self.visits if visit.editable}
        for system, name in zip(self.plan.systems, _sheet_names(self.plan), strict=True):
            if own := [
                one for one in trials if one.system == system.name and one.strength and one.file in editable
            ]:
                _, sheet = cv2.imencode(".png", worst_cases(system, models, own)[..., ::-1])
                write_atomically(folder / name, sheet.tobytes(), overwrite=True)


def evaluate(plan: Plan, pictures: Sequence[Picture], jobs: int, track: Track) -> Results:
    with spread_over(jobs) as spread:
        visits = list(track(spread(partial(visit, plan, Models()), pictures), len(pictures)))
    if not any(one.trials for one in visits):
        raise NoFaceError("none of the sampled pictures shows a face that can be asked for these edits")
    return Results(plan, visits, summarise(visits))


def file_names(plan: Plan) -> list[str]:
    """What `Results.write` writes."""
    return [*_TEXTS, *([_PLOT] if plan.recognizer else []), *_sheet_names(plan)]


def _sheet_names(plan: Plan) -> list[str]:
    return [f"worst-{number}-{Path(system.name).name}.png" for number, system in enumerate(plan.systems, 1)]


def _trial_json(trial: Trial) -> str:
    record = {name: value for name, value in vars(trial).items() if name not in ("features", "effects")}
    return json.dumps(record | {"file": str(trial.file)} | asdict(trial.effects))
