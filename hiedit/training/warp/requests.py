"""What training asks of each face, and how far an edit falls short of it. Labels are in log-odds."""

import torch
from torch import Tensor
from torch.nn import functional

# Past the boundary, and further than the face already is.
_MARGIN, _LEAST_SHIFT = 1.0, 0.5


def random_change(before: Tensor) -> Tensor:
    """Mostly toward the label that the face lacks, but also further the way it already is."""
    chosen = functional.one_hot(torch.rand_like(before).argmax(dim=1), before.shape[1])
    return chosen * torch.where((before > 0) == (torch.rand_like(before) < 0.75), -1.0, 1.0)


def each_change(labels: Tensor) -> list[Tensor]:
    """Toward each label and away from it, for all the faces alike."""
    units = torch.eye(labels.shape[1], device=labels.device)
    return [sign * unit.expand_as(labels) for unit in units for sign in (1, -1)]


def unmet(before: Tensor, after: Tensor, change: Tensor) -> Tensor:
    """`after` may have a first axis more, for several classifiers."""
    margin = ((before * change).sum(dim=-1) + _LEAST_SHIFT).clamp(min=_MARGIN)
    return functional.softplus(margin - (after * change).sum(dim=-1)).mean()
