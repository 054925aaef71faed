"""Prepared faces as tensors on the training device."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor

from hiedit.training.datasets import Split
from hiedit.training.faces import Faces


@dataclass(frozen=True)
class Batch:
    images: Tensor
    """n × 3 × side × side, from −1 to 1."""
    points: Tensor
    """n × 478 × 2."""
    labels: Tensor
    masks: Tensor


class Batches:
    def __init__(self, faces: Faces, device: torch.device) -> None:
        arrays = (faces.crops, faces.meshes[..., :2], faces.labels, faces.masks, faces.splits)
        self._crops, self.points, self.labels, self._masks, splits = (
            torch.from_numpy(array).to(device) for array in arrays
        )
        self.training_rows = (splits == Split.TRAIN).nonzero()[:, 0]
        held_out = (splits == Split.VALIDATION).nonzero()[:, 0]
        self.validation_rows = held_out if len(held_out) else self.training_rows

    def at(self, rows: Tensor) -> Batch:
        images = self._crops[rows].permute(0, 3, 1, 2) / 127.5 - 1
        return Batch(images, self.points[rows], self.labels[rows], self._masks[rows])

    def random(self, size: int, weights: Tensor | None = None) -> Batch:
        """Training faces. `weights` has one for each of `training_rows`."""
        rows = self.training_rows
        if weights is None:
            return self.at(rows[torch.randint(len(rows), (size,), device=rows.device)])
        return self.at(rows[torch.multinomial(weights, size, replacement=True)])

    def held_out(self, count: int) -> Batch:
        return self.at(self.held_out_rows(count))

    def held_out_rows(self, count: int) -> Tensor:
        """The same validation faces each time, from all over the set."""
        return self.validation_rows[:: max(len(self.validation_rows) // count, 1)][:count]
