"""Penalties on a field of strength 1. Equation numbers are the paper's."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from hiedit.face import mesh
from hiedit.training.trainer import Terms
from hiedit.training.warp.edits import prior_of
from hiedit.training.warp.maps import eye_mask, picked
from hiedit.training.warping import warp

_FREE_STRAIN = 0.28
_LEAST_DETERMINANT = 0.35
_MOST_THINNING = 0.1
# A closed eye has next to no opening to take a share of.
_LEAST_DISTANCE = 3.0


def field_terms(field: Tensor, points: Tensor) -> Terms:
    along_x, along_y = field.diff(dim=3)[:, :, :-1], field.diff(dim=2)[..., :-1]
    roughness = (along_x.square() + along_y.square()).sum(dim=1, keepdim=True)
    eyes = eye_mask(points)[..., :-1, :-1]
    doubled = (1 + 2 * along_x[:, 0]) * (1 + 2 * along_y[:, 1]) - 4 * along_x[:, 1] * along_y[:, 0]
    curvatures = (along_x.diff(dim=3), along_y.diff(dim=2), along_x.diff(dim=2), along_y.diff(dim=3))
    return {
        "sparsity": field.abs().sum(dim=1).mean(),  # 8
        "smoothness": roughness.mean(),  # 9
        "eyes": (roughness * eyes).sum() / eyes.sum().clamp(min=1),  # 12
        "bending": torch.stack([curvature.square().sum(dim=1).mean() for curvature in curvatures]).sum(),
        "strain": ((roughness + 1e-8).sqrt() - _FREE_STRAIN).relu().square().mean(),
        "folds": (_LEAST_DETERMINANT - doubled).relu().square().mean(),
    }


def inverse_consistency(there: Tensor, back: Tensor) -> Tensor:
    """Equation 7, for each face: how far a pixel ends from its start."""
    return (back + warp(there, back)).square().sum(dim=1).mean(dim=(1, 2))


def lip_change(points: Tensor, landed: Tensor) -> Tensor:
    """The lips may thin a little, but the gap between them is the mouth stage's to change."""
    curves = (mesh.UPPER_LIP_OUTER, mesh.UPPER_LIP_INNER, mesh.LOWER_LIP_INNER, mesh.LOWER_LIP_OUTER)
    before, after = (
        torch.stack([picked(at, curve[2:-2])[..., 1] for curve in curves]).diff(dim=0)
        for at in (points, landed)
    )
    gap, thickening = (after - before)[1], (after - before)[::2]
    excess = thickening.relu() + (-thickening - _MOST_THINNING * before[::2].abs()).relu()
    return gap.square().mean() + excess.square().mean()


class Measures(nn.Module):
    """Makes each edit move its own measures the way its name says, on every face."""

    ends: Tensor
    bounds: Tensor
    owners: Tensor

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        rows = [
            (pair, sorted((measure.least, measure.most)), [float(name == other) for other in names])
            for name in names
            for measure in prior_of(name).measures
            for pair in measure.pairs
        ]
        self.register_buffer("ends", torch.tensor([row[0] for row in rows], dtype=torch.long).reshape(-1, 2))
        self.register_buffer("bounds", torch.tensor([row[1] for row in rows]).reshape(-1, 2))
        self.register_buffer("owners", torch.tensor([row[2] for row in rows]).reshape(-1, len(names)))

    def forward(self, points: Tensor, landed: Tensor, change: Tensor) -> Tensor:
        before, after = (
            at[:, self.ends].diff(dim=2)[:, :, 0].add(1e-4).norm(dim=2) for at in (points, landed)
        )
        direction = change @ self.owners.T
        share = direction * (after - before) / before.clamp(min=_LEAST_DISTANCE)
        low, high = self.bounds.T
        miss: Tensor = ((low - share).relu() + (share - high).relu()) / (high - low)
        return (miss.square() * direction.abs()).sum(dim=1).mean()
