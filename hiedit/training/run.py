"""A run folder: its configuration, checkpoint, log and sample sheets."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from hiedit.edit import known_name
from hiedit.errors import InputError, OutputError, UsageError, first_line
from hiedit.photo import write_atomically
from hiedit.training.datasets import Split
from hiedit.training.faces import Faces
from hiedit.training.kinds import kind_named
from hiedit.training.trainer import Settings, Trainer

_FORMAT_VERSION = 1
_CONFIG, _CHECKPOINT = "config.json", "checkpoint.safetensors"


@dataclass(frozen=True)
class Config:
    kind: str
    preset: str
    settings: dict[str, Any]
    data: list[str]
    labels: list[str]
    minutes: float | None = None
    """Training ends here at the latest, and its schedule shrinks to fit."""


@dataclass(frozen=True)
class Position:
    step: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class Run:
    folder: Path
    config: Config

    @classmethod
    def create(cls, folder: Path, config: Config) -> Run:
        if (folder / _CHECKPOINT).exists():
            raise OutputError(f"{folder} already holds a run: continue it with `hiedit train resume`")
        folder.mkdir(parents=True, exist_ok=True)
        text = json.dumps({"format": _FORMAT_VERSION, **asdict(config)}, indent=2) + "\n"
        write_atomically(folder / _CONFIG, text.encode(), overwrite=True)
        return cls(folder, config)

    @classmethod
    def open(cls, folder: Path) -> Run:
        try:
            stored = json.loads((folder / _CONFIG).read_bytes())
            if stored.pop("format") != _FORMAT_VERSION:
                raise InputError(f"{folder} was made by a newer hiedit")
            run = cls(folder, Config(**stored))
            _ = run.settings  # fails here, not later, on a kind, preset or setting that does not exist
            return run
        except OSError as error:
            raise InputError(f"cannot read {folder / _CONFIG}: {error.strerror}") from error
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{folder / _CONFIG} is damaged: {error}") from error

    @property
    def settings(self) -> Settings:
        """One that is newer than the run has its default, which is how training went without it."""
        return type(kind_named(self.config.kind).presets[self.config.preset])(**self.config.settings)

    def trainer(self, device: torch.device) -> Trainer:
        faces = Faces.joined(
            [Faces.load(Path(path)).labelled(self.config.labels) for path in self.config.data]
        )
        if not (faces.splits == Split.TRAIN).any():
            raise InputError("the data holds no face of the training split")
        torch.manual_seed(self.settings.seed)
        return kind_named(self.config.kind).trainer(
            self.settings, faces.take(faces.splits != Split.TEST), device
        )

    @property
    def started(self) -> bool:
        return (self.folder / _CHECKPOINT).exists()

    def save(self, trainer: Trainer, position: Position) -> None:
        tensors = {f"networks/{name}": value for name, value in trainer.networks.state_dict().items()}
        for name, optimizer in trainer.optimizers.items():
            for index, state in optimizer.state_dict()["state"].items():
                tensors |= {f"optimizers/{name}/{index}/{part}": value for part, value in state.items()}
        copies = {name: value.to("cpu", copy=True).contiguous() for name, value in tensors.items()}
        data = save(copies, {"position": json.dumps(asdict(position))})
        write_atomically(self.folder / _CHECKPOINT, data, overwrite=True)

    def restore(self, trainer: Trainer) -> Position:
        weights = {}
        states: dict[str, dict[int, dict[str, torch.Tensor]]] = {name: {} for name in trainer.optimizers}
        try:
            with safe_open(self.folder / _CHECKPOINT, "pt") as stored:
                position = Position(**json.loads(stored.metadata()["position"]))
                for key in list(stored.keys()):
                    match key.split("/"):
                        case ["networks", name]:
                            weights[name] = stored.get_tensor(key)
                        case ["optimizers", name, index, part]:
                            states[name].setdefault(int(index), {})[part] = stored.get_tensor(key)
            trainer.networks.load_state_dict(weights)
        except (OSError, SafetensorError, KeyError, TypeError, RuntimeError) as error:
            raise InputError(f"cannot load {self.folder / _CHECKPOINT}: {first_line(error)}") from error
        for name, optimizer in trainer.optimizers.items():
            optimizer.load_state_dict(optimizer.state_dict() | {"state": states[name]})
        return position

    def log(self, record: Mapping[str, float]) -> None:
        with (self.folder / "log.jsonl").open("a", encoding="utf-8") as log:
            log.write(json.dumps(record) + "\n")


def configure(
    kind_name: str,
    data: Sequence[Path],
    preset: str | None = None,
    labels: Sequence[str] = (),
    changes: Sequence[str] = (),
    minutes: float | None = None,
) -> Config:
    """Checks a request. Each of `changes` is `SETTING=VALUE`."""
    kind = kind_named(kind_name)
    preset = known_name(preset, kind.presets, "preset") if preset else next(iter(kind.presets))
    settings = asdict(kind.presets[preset])
    for change in changes:
        name, _, text = change.partition("=")
        name = known_name(name, settings, "setting")
        settings[name] = _setting(name, text, settings[name])
    if min(settings["steps"], settings["batch"]) < 1 or not (minutes is None or minutes > 0):
        raise UsageError("steps, batch and minutes must be above 0")
    offered = [Faces.load(path).names for path in data]
    known = {name for names in offered for name in names}
    chosen = [known_name(label, known, "label") for label in labels] or kind.default_labels(offered[0])
    paths = [str(path.resolve()) for path in data]
    return Config(kind_name, preset, settings, paths, list(dict.fromkeys(chosen)), minutes)


def _setting(name: str, text: str, default: object) -> object:
    try:
        if isinstance(default, bool):
            return {"true": True, "false": False}[text.lower()]
        return type(default)(text)  # type: ignore[call-arg]
    except (ValueError, KeyError):
        raise UsageError(
            f"the setting {name} needs a value like {str(default).lower()}, not {text!r}"
        ) from None
