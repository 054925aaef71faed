"""What each kind of network brings to the shared loop, run folder and export."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from hiedit.imaging.geometry import Pixels
from hiedit.training.faces import Faces
from hiedit.training.prepare import Track

Terms = dict[str, Tensor]
"""Named scalars, such as the terms of a loss."""


@dataclass(frozen=True)
class Settings:
    """A preset is an instance of a subclass. Each field is a bool, a number or text, for `--set`."""

    steps: int = 1000
    batch: int = 32
    seed: int = 0


@dataclass(frozen=True)
class Export:
    network: nn.Module
    inputs: dict[str, Tensor]
    """An example of each argument of `forward`, in order, with a batch of one."""
    outputs: tuple[str, ...]
    edits: dict[str, str] = field(default_factory=dict)
    edit_kind: str = ""


class Trainer(ABC):
    """The loop seeds torch before each step, and saves and restores `networks` and `optimizers`."""

    networks: nn.ModuleDict
    optimizers: dict[str, torch.optim.Optimizer]

    @abstractmethod
    def step(self, number: int, progress: float) -> Terms:
        """One update. `number` counts from 0, and `progress` runs from 0 to 1."""

    @abstractmethod
    def sheet(self) -> Pixels:
        """Samples from faces that training does not see, as 8-bit RGB."""

    @abstractmethod
    def validate(self) -> dict[str, float]:
        """Figures from faces that training does not see."""

    @abstractmethod
    def exports(self, run_name: str) -> dict[str, Export]:
        """By their names in the manifest."""


@dataclass(frozen=True)
class Kind:
    prepare: Callable[[Path, Track], Faces]
    presets: Mapping[str, Settings]
    """The first is the default."""
    trainer: Callable[[Any, Faces, torch.device], Trainer]
    """Takes one of the presets, and faces from which the test split has been taken out."""
    default_labels: Callable[[tuple[str, ...]], tuple[str, ...]] = tuple
    """Which of the data's labels to learn when the user names none."""


def mixed_precision(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16)


def channels_last(images: Tensor) -> Tensor:
    """The layout in which convolutions train fastest. Their outputs keep it."""
    return images if torch.compiler.is_exporting() else images.contiguous(memory_format=torch.channels_last)


def paced(network: nn.Module, prefix: str, pace: float) -> list[dict[str, Any]]:
    """An optimizer's groups, in which the weights whose names start with `prefix` learn at their own pace."""
    weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
    apart = [weights.pop(name) for name in list(weights) if name.startswith(prefix)]
    return [{"params": list(weights.values())}, {"params": apart, "pace": pace}]


def update(optimizer: torch.optim.Optimizer, loss: Tensor, rate: float) -> None:
    for group in optimizer.param_groups:
        group["lr"] = rate * group.get("pace", 1)
    optimizer.zero_grad()
    loss.backward(inputs=[weight for group in optimizer.param_groups for weight in group["params"]])  # type: ignore[no-untyped-call]
    optimizer.step()


def cosine_decay(progress: float) -> float:
    """A share of the learning rate: a short rise, then a fall to nearly nothing."""
    return min(0.1 + progress / 0.03, 0.51 + 0.49 * math.cos(math.pi * min(progress, 1)))


@torch.no_grad()
def follow(average: nn.Module, latest: nn.Module, pace: float) -> None:
    """Moves a running average of a network's weights toward the latest ones."""
    torch._foreach_lerp_(list(average.parameters()), list(latest.parameters()), pace)
    for kept, buffer in zip(average.buffers(), latest.buffers(), strict=True):
        kept.copy_(buffer)
