"""Applies a recipe to a crop, as `hiedit.stages.appearance` applies it to the photo."""

import torch
from torch import Tensor

from hiedit.stages.appearance.recipe import BAND_SIGMAS, DETAIL, FLOOR, GAIN, LIP_GAIN


def blurred(planes: Tensor, sigma: float, zoom: int = 1) -> Tensor:
    """Of square planes. On a CPU, two matrix products are far quicker than convolving or resizing them."""
    side, device = planes.shape[-1], planes.device
    places = (torch.arange(side * zoom, device=device) + 0.5) / zoom - 0.5
    distances = (places[:, None] - torch.arange(side, device=device)) / sigma
    taps = torch.exp(-0.5 * distances.clamp(-4, 4) ** 2) * (distances.abs() < 4)
    taps = taps / taps.sum(dim=1, keepdim=True)
    return taps @ (planes.contiguous() @ taps.T)


def logarithm(images: Tensor) -> Tensor:
    """Of images from −1 to 1."""
    return torch.log(images.clamp(-1, 1) / 2 + (0.5 + FLOOR))


def weighted_mean(planes: Tensor, weights: Tensor) -> Tensor:
    """n × channels × 1 × 1."""
    return (planes * weights).sum((2, 3), keepdim=True) / (weights.sum((2, 3), keepdim=True) + 1e-3)


def bands(images: Tensor) -> Tensor:
    """The fine and the coarse detail."""
    tone = logarithm(images).mean(dim=1, keepdim=True)
    fine, coarse = (blurred(tone, sigma) for sigma in BAND_SIGMAS)
    return torch.cat([tone - fine, fine - coarse], dim=1)


def log_gain(images: Tensor, regions: Tensor, recipe: Tensor) -> Tensor:
    """What a recipe does to each pixel. It is linear in the recipe."""
    _, lips, openings = regions.chunk(3, dim=1)
    detail = (recipe[:, DETAIL] * bands(images)).sum(dim=1, keepdim=True)
    return (recipe[:, GAIN] + detail) * (1 - lips - openings) + recipe[:, LIP_GAIN] * lips


def gained(images: Tensor, gain: Tensor) -> Tensor:
    edited = images + (images + (1 + 2 * FLOOR)) * torch.expm1(gain)
    # Clips as a file would, but lets the gradient pull a clipped pixel back.
    return edited + (edited.clamp(-1, 1) - edited).detach()
