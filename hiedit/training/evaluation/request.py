"""From the folders and names that a user gives to a plan, with every fault named before the work starts."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from hiedit.edit import STRENGTH_LIMIT, known_name
from hiedit.errors import UsageError
from hiedit.nets.manifest import read_manifest
from hiedit.nets.models import Models, shipped_folder
from hiedit.training.evaluation.crops import CROP_ONLY, EDITING_KINDS, on_crop
from hiedit.training.evaluation.recognition import Recognizer
from hiedit.training.evaluation.scorer import Scorer
from hiedit.training.evaluation.systems import System, pipeline
from hiedit.training.evaluation.trials import Plan

_SHIPPED = "shipped"


def plan_of(
    folders: Sequence[Path | None],
    scorer_folders: Sequence[Path],
    attrs: Sequence[str],
    strengths: Sequence[float],
    crop: bool = False,
    recognizer: Path | None = None,
) -> Plan:
    """`None` among the folders stands for the shipped models."""
    if (
        not strengths
        or not all(0 <= strength <= STRENGTH_LIMIT for strength in strengths)
        or not any(strengths)
    ):
        raise UsageError(
            f"give strengths above 0 and up to {STRENGTH_LIMIT:g}; each face's label sets the sign"
        )
    scorers = [Scorer.load(name, folder) for name, folder in _named(scorer_folders).items()]
    named = ({_SHIPPED: None} if None in folders else {}) | _named([folder for folder in folders if folder])
    systems = [_system(name, folder, attrs, scorers, crop) for name, folder in named.items()]
    edits = list(dict.fromkeys(edit for system in systems for edit in system.edits))
    identity = Recognizer(recognizer) if recognizer else None
    return Plan(systems, scorers, edits, sorted(set(strengths) - {0}), identity)


def _named(folders: Sequence[Path]) -> dict[str, Path]:
    """By their own names, or by their whole paths where names repeat."""
    paths = list(dict.fromkeys(folder.resolve() for folder in folders))
    names = [_SHIPPED, *(path.name for path in paths)]
    return {path.name if names.count(path.name) == 1 else str(path): path for path in paths}


def _system(
    name: str, folder: Path | None, attrs: Sequence[str], scorers: Sequence[Scorer], crop: bool
) -> System:
    entries = read_manifest(folder or shipped_folder()).values()
    if not crop and any(entry.edit_kind in CROP_ONLY for entry in entries):
        raise UsageError(f"{name} holds a baseline that `apply` cannot use; measure it with --on crop")
    system = (on_crop if crop else pipeline)(name, Models(folder))
    own = [edit for entry in entries if entry.edit_kind in EDITING_KINDS for edit in entry.edits]
    return replace(system, edits=_asked(system, attrs, scorers) if attrs else _known(name, own, scorers))


def _asked(system: System, attrs: Sequence[str], scorers: Sequence[Scorer]) -> list[str]:
    edits = list(dict.fromkeys(known_name(attr, system.edits) for attr in attrs))
    for scorer in scorers:
        if unknown := [edit for edit in edits if edit not in scorer.by_label]:
            raise UsageError(
                f"the scorer {scorer.name} does not know {unknown[0]}; train one with that label"
            )
    return edits


def _known(name: str, own: Collection[str], scorers: Sequence[Scorer]) -> list[str]:
    edits = [edit for edit in own if all(edit in scorer.by_label for scorer in scorers)]
    if not edits:
        raise UsageError(f"no edit of {name} ({', '.join(own) or 'it has none'}) is a label of every scorer")
    return list(dict.fromkeys(edits))
