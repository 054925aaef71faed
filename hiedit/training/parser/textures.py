"""Random colours and patterns. Light runs from 0 to 1 here."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from hiedit.training.augment import uniform
from hiedit.training.warping import pixel_centres


def noise(like: Tensor, cells: int, channels: int = 1) -> Tensor:
    """Smooth noise of about unit size, with `cells` bumps across the image."""
    coarse = torch.randn(len(like), channels, cells, cells, device=like.device)
    smooth: Tensor = functional.interpolate(coarse, like.shape[-2:], mode="bilinear")
    return smooth


def chance(like: Tensor, probability: float) -> Tensor:
    """n × 1 × 1 × 1 of ones and zeros."""
    return (uniform(like, 0, 1) < probability).float()


def colour(like: Tensor) -> Tensor:
    """Mostly dull, as things in photos are."""
    return torch.lerp(uniform(like, 0, 1), uniform(like, 0, 1, channels=3), uniform(like, 0, 0.9))


def turned(like: Tensor, x: Tensor, y: Tensor, radians: Tensor) -> tuple[Tensor, Tensor]:
    """Each pixel's coordinates in a frame with its origin at (x, y)."""
    xs, ys = pixel_centres(like).chunk(2, dim=1)
    cos, sin = radians.cos(), radians.sin()
    return (xs - x) * cos + (ys - y) * sin, (ys - y) * cos - (xs - x) * sin


def pattern(like: Tensor) -> Tensor:
    """Blotches, stripes, bricks or nearly plain paint."""
    origin = uniform(like, 0, 200)
    across, down = turned(like, origin, origin, uniform(like, 0, math.pi) * chance(like, 0.4))
    pitch = uniform(like, 0.08, 0.7)
    waves = torch.maximum((down * pitch).sin(), (across * pitch / 2).sin() * chance(like, 0.6))
    lines = ((waves - uniform(like, 0.3, 0.97)) * 12).sigmoid() * chance(like, 0.45)
    blotches = ((noise(like, 5) + noise(like, 19) * uniform(like, 0, 1)) * uniform(like, 0, 3) ** 2).sigmoid()
    paint = torch.lerp(torch.lerp(colour(like), colour(like), blotches), colour(like), lines)
    grain = noise(like, 90) * uniform(like, 0, 0.45) ** 2 + noise(like, 9, 3) * uniform(like, 0, 0.4) ** 2
    return (paint * (1 + grain)).clamp(0, 1)


def softened(planes: Tensor, size: int = 3) -> Tensor:
    """A box blur of square planes. On a CPU, two matrix products are quicker than pooling."""
    places = torch.arange(planes.shape[-1], device=planes.device)
    taps = ((places[:, None] - places).abs() <= size // 2).float()
    taps = taps / taps.sum(dim=1, keepdim=True)
    return taps @ planes @ taps.T
