"""Pictures drawn from n × 478 × 2 landmarks, inside the network, so that editing sees what training saw."""

from collections.abc import Sequence

import torch
from torch import Tensor

from hiedit.face import mesh
from hiedit.face.alignment import CROP_SIZE

_HEATMAP_GROUPS = (
    mesh.BROWS[0] + mesh.BROWS[1],
    mesh.EYES[0] + mesh.EYES[1],
    mesh.NOSE_RIDGE + mesh.NOSE_BASE,
    mesh.OUTER_MOUTH,
    mesh.OUTLINE,
)
HEATMAP_COUNT = len(_HEATMAP_GROUPS)


def pixel_axis(like: Tensor) -> Tensor:
    return torch.arange(CROP_SIZE, dtype=like.dtype, device=like.device)


def picked(points: Tensor, numbers: Sequence[int]) -> Tensor:
    return points[:, torch.tensor(numbers).to(points.device, non_blocking=True)]


def splat(points: Tensor, weights: Tensor, sigma: float, axis: Tensor) -> Tensor:
    """n × c × side × side: the sum of a Gaussian at each of k points, with n × c × k weights."""
    # The floor keeps products of two out of the slow subnormal range.
    bells = (-((axis - points[..., None]).square() / (2 * sigma**2)).clamp(max=40)).exp()
    return (bells[:, None, :, 1] * weights[..., None]).transpose(2, 3) @ bells[:, None, :, 0]


def soft_squared_distance(points: Tensor, members: Tensor, sigma: float) -> Tensor:
    """n × 1 × 128 × 128: to the nearest of the points that n × k `members` marks, with no creases."""
    return -2 * sigma**2 * (splat(points, members[:, None], sigma, pixel_axis(points)) + 1e-30).log()


def heatmaps(points: Tensor) -> Tensor:
    groups = (picked(points, group) for group in _HEATMAP_GROUPS)
    maps = [splat(group, torch.ones_like(group[:, None, :, 0]), 1.5, pixel_axis(points)) for group in groups]
    return torch.cat(maps, dim=1).clamp(max=1)


def eye_mask(points: Tensor) -> Tensor:
    left, right = (_between(points, *lids) for lids in zip(mesh.UPPER_LIDS, mesh.LOWER_LIDS, strict=True))
    return left + right


def without_inner_mouth(images: Tensor, points: Tensor) -> Tensor:
    """Grey between the lips, since no warp can make teeth."""
    return images * (1 - _between(points, mesh.UPPER_LIP_INNER, mesh.LOWER_LIP_INNER))


def _between(points: Tensor, upper: Sequence[int], lower: Sequence[int]) -> Tensor:
    """The share of each pixel between two curves that run from left to right and share their ends."""
    rows = pixel_axis(points)[:, None]
    top, bottom = (_heights(picked(points, curve)) for curve in (upper, lower))
    return (torch.minimum(bottom, rows + 0.5) - torch.maximum(top, rows - 0.5)).clamp(min=0)[:, None]


def _heights(curve: Tensor) -> Tensor:
    """n × 1 × 128: the curve's y in each column."""
    nearness = (-(pixel_axis(curve) - curve[..., :1]).square() / 3).softmax(dim=1)
    return (nearness * curve[..., 1:]).sum(dim=1, keepdim=True)
