"""Draws the edits that a step practises, and real faces that show what each should achieve."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from hiedit.stages.appearance.regions import colours_face
from hiedit.training.batches import Batch, Batches

# Faces that already have what is asked, since an edit must still move those.
_ALREADY_THERE = 0.15


@dataclass(frozen=True)
class Task:
    source: Batch
    example: Batch
    goals: Tensor
    """Twice the column of the label that changes, plus one where it is added."""
    change: Tensor
    dyes: Tensor
    """Whether the change is to the hair."""
    way_back: Tensor
    replaced: Tensor
    """One for each hair colour that the asked colour drives out."""


class Tasks:
    def __init__(
        self, batches: Batches, labels: Tensor, names: Sequence[str], shares: Sequence[float]
    ) -> None:
        """Faces with a gap in `labels` are left out. `shares` says how often each label is practised."""
        self._batches, self._labels = batches, labels
        having = labels[batches.training_rows].T
        members = (torch.stack([1 - having, having], dim=1).flatten(0, 1) + 1e-6).nan_to_num()
        members = members * having.isfinite().all(dim=0)
        self._members = (members / members.sum(dim=1, keepdim=True)).cumsum(dim=1)
        self._shares = labels.new_tensor(shares).repeat_interleave(2)
        self._hair = labels.new_tensor([not colours_face(name) for name in names])

    def draw(self, size: int) -> Task:
        goals = torch.multinomial(self._shares, size, replacement=True)
        opposite = torch.rand(size, device=goals.device) > _ALREADY_THERE
        rows = self._rows(goals ^ opposite.long())
        change = functional.one_hot(goals // 2, len(self._hair)) * (goals % 2 * 2.0 - 1)[:, None]
        dyed = (change.abs() * self._hair).sum(dim=1, keepdim=True)
        former = self._labels[rows] * self._hair * dyed
        former_colour = functional.one_hot(former.argmax(dim=1), len(self._hair)).float()
        way_back = torch.where(former.amax(dim=1, keepdim=True) > 0.5, former_colour, -change)
        replaced = (change.relu() * self._hair).sum(dim=1, keepdim=True) * (self._hair - change.relu())
        source, example = self._batches.at(rows), self._batches.at(self._rows(goals))
        return Task(source, example, goals, change, dyed[:, 0] > 0, way_back, replaced)

    def _rows(self, goals: Tensor) -> Tensor:
        shares = self._members[goals]
        chosen = torch.searchsorted(shares, torch.rand_like(shares[:, :1]))[:, 0]
        return self._batches.training_rows[chosen.clamp(max=shares.shape[1] - 1)]
