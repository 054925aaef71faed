"""Haar wavelet pooling (section 3.2)."""

import torch
from torch import Tensor
from torch.nn import functional


def high_bands(images: Tensor) -> Tensor:
    """LH, HL and HH at half the size, stacked along the channels."""
    a, b, c, d = (images[..., y::2, x::2] for y in (0, 1) for x in (0, 1))
    return torch.cat([b - a + d - c, c - a + d - b, a - b - c + d], dim=1) / 2


def split(features: Tensor) -> tuple[Tensor, Tensor]:
    """The LL band as block means, and the unpooled sum of the other three.

    The transform is orthogonal, so unpooling LH, HL and HH gives just what the block means leave over.
    """
    low = functional.avg_pool2d(features, 2)
    return low, features - unpooled(low)


def unpooled(low: Tensor) -> Tensor:
    return functional.interpolate(low, scale_factor=2.0).to(low.dtype)
