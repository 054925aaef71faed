"""Learning labels that are rare, soft or missing, as if every class were equally common."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor
from torch.nn import functional

from hiedit.errors import InputError
from hiedit.training.batches import Batch, Batches
from hiedit.training.datasets import EXPRESSIONS

_CHUNK = 64
_MOST_VALIDATED = 1000


def are_exclusive(names: Sequence[str]) -> bool:
    """A face has one expression, but any number of attributes."""
    return set(names) == set(EXPRESSIONS)


def log_odds(logits: Tensor, exclusive: bool) -> Tensor:
    """Of each label against its absence."""
    if not exclusive:
        return logits
    others = logits[:, None] - 1e4 * torch.eye(logits.shape[1], device=logits.device)
    return logits - others.logsumexp(dim=2)


def coarsened(images: Tensor) -> Tensor:
    """The middle of each crop as FER+ shows a face, grey and 48 px wide, so that its labels carry over."""
    grey = functional.avg_pool2d(images[..., 16:112, 16:112].mean(dim=1, keepdim=True), 4, 2, 1)
    centred = grey - grey.mean(dim=(2, 3), keepdim=True)
    standard = centred / (centred.square().mean(dim=(2, 3), keepdim=True) + 1e-3).sqrt()
    return standard.expand(-1, 3, -1, -1)


class Labels:
    def __init__(self, batches: Batches, names: Sequence[str]) -> None:
        self._batches, self._names, self.exclusive = batches, names, are_exclusive(names)
        labels = batches.labels[batches.training_rows]
        for name, share in zip(names, labels.nanmean(dim=0).tolist(), strict=True):
            if not 0 < share < 1:
                raise InputError(f"training needs faces both with and without {name}")
        self._weights = labels.isfinite().any(dim=1).float()
        if self.exclusive:
            self._weights = labels.nan_to_num() @ labels.nanmean(dim=0).rsqrt()
        drawn = (self._weights @ labels.nan_to_num()) / (self._weights @ labels.isfinite().float())
        # Adding the prior while training leaves a network that answers without one.
        self._prior = drawn.log() if self.exclusive else drawn.logit()

    def batch(self, size: int) -> Batch:
        """Labelled training faces."""
        return self._batches.random(size, self._weights)

    def loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        logits, known = logits.float() + self._prior, labels.isfinite()
        if self.exclusive:
            return functional.cross_entropy(logits, labels.nan_to_num())
        errors = functional.binary_cross_entropy_with_logits(logits, labels.nan_to_num(), reduction="none")
        return (errors * known).sum() / known.sum().clamp(min=1)

    @torch.no_grad()
    def completed(self, classify: Callable[[Batch], Tensor], rows: Tensor) -> Tensor:
        """The labels of these rows, with the classifier's own where the data has none."""
        labels, logits = self._batches.labels[rows], self._logits(classify, rows) + self._prior
        return torch.where(labels.isfinite(), labels, log_odds(logits, self.exclusive).sigmoid())

    @torch.no_grad()
    def balanced_accuracy(self, classify: Callable[[Batch], Tensor]) -> dict[str, float]:
        """On validation faces. For expressions, the share of each that is named."""
        rows = self._batches.validation_rows
        rows = rows[:: len(rows) // _MOST_VALIDATED + 1]
        labels, logits = self._batches.labels[rows], self._logits(classify, rows)
        said = logits == logits.amax(dim=1, keepdim=True) if self.exclusive else logits > 0
        has, lacks = labels > 0.5, labels <= 0.5
        found = (said & has).sum(dim=0) / has.sum(dim=0).clamp(min=1)
        cleared = (~said & lacks).sum(dim=0) / lacks.sum(dim=0).clamp(min=1)
        accuracy = found if self.exclusive else (found + cleared) / 2
        return {f"accuracy/{name}": value for name, value in zip(self._names, accuracy.tolist(), strict=True)}

    def _logits(self, classify: Callable[[Batch], Tensor], rows: Tensor) -> Tensor:
        return torch.cat([classify(self._batches.at(chunk)).float() for chunk in torch.split(rows, _CHUNK)])
