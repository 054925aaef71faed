"""Applies a recipe to a crop, as `hiedit.stages.appearance` applies it to the photo."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from hiedit.stages.appearance.recipe import BAND_SIGMAS, DETAIL, FLOOR, GAIN, LIP_GAIN


def blurred(planes: Tensor, sigma: float) -> Tensor:
    reach, channels = math.ceil(2.5 * sigma), planes.shape[1]
    taps = torch.arange(-reach, reach + 1, device=planes.device, dtype=torch.float32)
    kernel = torch.softmax(-0.5 * (taps / sigma) ** 2, dim=0).repeat(channels, 1, 1, 1)
    padded = functional.pad(planes.contiguous(), (reach,) * 4, mode="replicate")
    across = functional.conv2d(padded, kernel, groups=channels)
    return functional.conv2d(across, kernel.transpose(2, 3), groups=channels)


def logarithm(images: Tensor) -> Tensor:
    """Of images from −1 to 1."""
    return torch.log(images.clamp(-1, 1) / 2 + (0.5 + FLOOR))


def weighted_mean(planes: Tensor, weights: Tensor) -> Tensor:
    """n × channels × 1 × 1."""
    return (planes * weights).sum((2, 3), keepdim=True) / (weights.sum((2, 3), keepdim=True) + 1e-3)


def log_gain(images: Tensor, regions: Tensor, recipe: Tensor) -> Tensor:
    """What a recipe does to each pixel. It is linear in the recipe."""
    _, lips, openings = regions.chunk(3, dim=1)
    tone = logarithm(images).mean(dim=1, keepdim=True)
    fine, coarse = (blurred(tone, sigma) for sigma in BAND_SIGMAS)
    detail = (recipe[:, DETAIL] * torch.cat([tone - fine, fine - coarse], dim=1)).sum(dim=1, keepdim=True)
    return (recipe[:, GAIN] + detail) * (1 - lips - openings) + recipe[:, LIP_GAIN] * lips


def gained(images: Tensor, gain: Tensor) -> Tensor:
    edited = images + (images + (1 + 2 * FLOOR)) * torch.expm1(gain)
    # Clips as a file would, but lets the gradient pull a clipped pixel back.
    return edited + (edited.clamp(-1, 1) - edited).detach()
