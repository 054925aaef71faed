"""Random changes that leave a face's labels as they are. Gradients pass through all of them."""

import torch
from torch import Tensor
from torch.nn import functional

from hiedit.training.warping import pixel_centres


def uniform(like: Tensor, low: float, high: float, channels: int = 1) -> Tensor:
    """n × channels × 1 × 1."""
    return torch.empty(len(like), channels, 1, 1, device=like.device).uniform_(low, high)


def jittered_positions(like: Tensor) -> Tensor:
    """Where to sample each image for a slightly shifted, turned and scaled view. Half are mirrored."""
    side = like.shape[-1]
    middle = (side - 1) / 2
    x, y = (pixel_centres(like) - middle).chunk(2, dim=1)
    x = x * uniform(like, -1, 1).sign()
    scale, turn = 1 + uniform(like, -0.06, 0.06), uniform(like, -0.08, 0.08)
    turned = torch.cat([x - turn * y, y + turn * x], dim=1)
    return turned * scale + middle + side * uniform(like, -0.025, 0.025, channels=2)


def relit(images: Tensor) -> Tensor:
    """Another exposure, contrast, colour cast, saturation, sharpness and noise."""
    grey = images.mean(dim=1, keepdim=True)
    images = grey + (images - grey) * uniform(images, -0.2, 1.5).clamp(0, 1.2)
    padded = functional.pad(images, (1, 1, 1, 1), "replicate")
    rows = padded[..., :-2, :] + padded[..., 1:-1, :] + padded[..., 2:, :]
    soft = (rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]) / 9
    images = images + (soft - images) * uniform(images, -0.3, 1)
    gain = uniform(images, 0.6, 1.15) * uniform(images, 0.92, 1.08, channels=3)
    images = (images + 1) * gain - 1 + uniform(images, -0.1, 0.2)
    return images + torch.randn_like(images[:1]) * uniform(images, 0, 0.04)
