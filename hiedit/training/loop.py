"""The training loop: resumable, logged, and the same for every kind of network."""

import math
import time
from collections.abc import Callable

import cv2
import torch

from hiedit.errors import ModelError
from hiedit.photo import write_atomically
from hiedit.training.run import Position, Run
from hiedit.training.trainer import Trainer

_STEPS_PER_LOG = 50
_SECONDS_PER_CHECKPOINT = 300


def torch_device(name: str) -> torch.device:
    """`auto`, `cpu` or `cuda`."""
    if name == "cuda" and not torch.cuda.is_available():
        missing = "no NVIDIA GPU or driver is found" if torch.version.cuda else "this torch is a CPU build"
        raise ModelError(f"cannot train on CUDA: {missing}")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


def train(run: Run, device: torch.device, show: Callable[[float], None]) -> None:
    """Starts or continues a run. `show` gets the share that is done."""
    torch.backends.cudnn.benchmark = True
    trainer, settings = run.trainer(device), run.settings
    position = run.restore(trainer) if run.started else Position()
    began, saved, saved_at = time.monotonic() - position.seconds, position, time.monotonic()
    while (progress := _progress(run, settings.steps, position)) < 1:
        show(progress)
        # Seeding each step makes a resumed run take the same path as an unbroken one.
        torch.manual_seed(settings.seed * 2**32 + position.step)
        terms = trainer.step(position.step, progress)
        position = Position(position.step + 1, time.monotonic() - began)
        if position.step % _STEPS_PER_LOG == 1:
            _log(run, position, {name: float(value.detach()) for name, value in terms.items()})
        if time.monotonic() - saved_at > _SECONDS_PER_CHECKPOINT:
            _checkpoint(run, trainer, position)
            saved, saved_at = position, time.monotonic()
    if position is not saved:
        _checkpoint(run, trainer, position)
    show(1)


def _progress(run: Run, steps: int, position: Position) -> float:
    return max(position.step / steps, position.seconds / 60 / (run.config.minutes or math.inf))


def _log(run: Run, position: Position, figures: dict[str, float]) -> None:
    if broken := [name for name, value in figures.items() if not math.isfinite(value)]:
        raise ModelError(f"training diverged by step {position.step}: {broken[0]} is not finite")
    rounded = {name: float(f"{value:.4g}") for name, value in figures.items()}
    run.log({"step": position.step, "seconds": round(position.seconds, 1), **rounded})


def _checkpoint(run: Run, trainer: Trainer, position: Position) -> None:
    if not all(weight.isfinite().all() for weight in trainer.networks.parameters()):
        raise ModelError(f"training diverged by step {position.step}: its weights are not finite")
    run.save(trainer, position)
    with torch.no_grad():
        _log(run, position, trainer.validate())
        _, sheet = cv2.imencode(".jpg", cv2.cvtColor(trainer.sheet(), cv2.COLOR_RGB2BGR))
    write_atomically(run.folder / f"samples-{position.step:07}.jpg", sheet.tobytes(), overwrite=True)
