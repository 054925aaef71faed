"""How the landmarks of real faces differ with each label: the movement that a warp starts from."""

from collections.abc import Sequence

import torch
from torch import Tensor

from hiedit.face import mesh
from hiedit.training.labels import are_exclusive

# No expression moves these, unlike the mouth corners that the crop is aligned by.
_STEADY = (*mesh.OUTER_EYE_CORNERS, *mesh.INNER_EYE_CORNERS, *mesh.CHEEKS, mesh.FOREHEAD, 168, 6, 197)
_LIP_MIDDLES = (13, 14)


def fit_teacher(points: Tensor, labels: Tensor, names: Sequence[str]) -> Tensor:
    """labels × 478 × 2, with the pose, the other labels and the gap between the lips held fixed."""
    shapes = _steadied(points.double().cpu())
    turn = shapes[:, 168] - shapes[:, list(mesh.CHEEKS)].mean(dim=1)
    pose = torch.cat([turn, turn.square()], dim=1)
    gap, width = (_distance(shapes, pair) for pair in (_LIP_MIDDLES, mesh.MOUTH_CORNERS))
    flat = shapes.flatten(1)
    # Parting the lips is the mouth stage's work. Holding the width apart leaves a smile its spread.
    closed = flat - gap * _slopes(torch.cat([gap, width, pose], dim=1), flat)[0]
    causes = labels.double().cpu().clone()
    if are_exclusive(names):
        causes[:, names.index("neutral")] = 0
    slopes = _slopes(torch.cat([causes, pose], dim=1), closed)[: len(names)]
    return slopes.reshape(len(names), -1, 2).float()


def _distance(shapes: Tensor, pair: tuple[int, int]) -> Tensor:
    return (shapes[:, pair[0]] - shapes[:, pair[1]]).square().sum(dim=1, keepdim=True).sqrt()


def _steadied(points: Tensor) -> Tensor:
    shapes = torch.view_as_complex(points.contiguous())
    shapes = shapes - shapes[:, list(_STEADY)].mean(dim=1, keepdim=True)
    steady = shapes[:, list(_STEADY)]
    factors = (steady.conj() * steady.mean(dim=0)).sum(dim=1) / steady.abs().square().sum(dim=1)
    return torch.view_as_real(shapes * factors[:, None])


def _slopes(causes: Tensor, effects: Tensor) -> Tensor:
    """Least squares, with enough of a ridge for a cause that never varies."""
    centred = causes - causes.mean(dim=0)
    slopes: Tensor = torch.linalg.solve(centred.T @ centred + torch.eye(causes.shape[1]), centred.T @ effects)
    return slopes
