"""Backward warps in torch, as in `hiedit.imaging.field`. Fields are n × 2 × h × w, in pixels."""

import torch
from torch import Tensor
from torch.nn import functional


def pixel_centres(like: Tensor) -> Tensor:
    """1 × 2 × h × w: each pixel's own x and y."""
    ys, xs = (torch.arange(side, device=like.device, dtype=torch.float32) for side in like.shape[-2:])
    return torch.stack(torch.meshgrid(xs, ys, indexing="xy"))[None]


def sample(images: Tensor, positions: Tensor, mode: str = "bilinear") -> Tensor:
    """The images' values at n × 2 × h × w positions."""
    height, width = images.shape[-2:]
    grid = torch.stack(
        [(positions[:, 0] * 2 + 1) / width - 1, (positions[:, 1] * 2 + 1) / height - 1], dim=-1
    )
    return functional.grid_sample(images, grid, mode, "border", align_corners=False)


def warp(images: Tensor, field: Tensor, mode: str = "bilinear") -> Tensor:
    return sample(images, pixel_centres(field) + field, mode)


def carry_points(field: Tensor, points: Tensor) -> Tensor:
    """About where n × k × 2 points of the input land in the output."""
    start = points.transpose(1, 2)[:, :, None]
    landed = start
    with torch.no_grad():
        for _ in range(3):
            landed = landed + 0.7 * (start - sample(field, landed) - landed)
    return (start - sample(field, landed))[:, :, 0].transpose(1, 2)
