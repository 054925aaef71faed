"""Applies a recipe to a crop, as `hiedit.stages.appearance` applies it to the photo."""

from collections.abc import Sequence

import torch
from torch import Tensor

from hiedit.stages.appearance import bounds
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


def luma(planes: Tensor) -> Tensor:
    return 0.299 * planes[:, :1] + 0.587 * planes[:, 1:2] + 0.114 * planes[:, 2:]


def rgb(like: Tensor, values: Sequence[float]) -> Tensor:
    return like.new_tensor(values)[:, None, None]


def bands(images: Tensor) -> Tensor:
    """The fine and the coarse detail."""
    tone = logarithm(images).mean(dim=1, keepdim=True)
    fine, coarse = (blurred(tone, sigma) for sigma in BAND_SIGMAS)
    return torch.cat([tone - fine, fine - coarse], dim=1)


def log_gain(images: Tensor, regions: Tensor, recipe: Tensor) -> Tensor:
    """What a recipe does to each pixel when nothing bounds it, as for a generator that paints."""
    _, lips, openings = regions.chunk(3, dim=1)
    detail = (recipe[:, DETAIL] * bands(images)).sum(dim=1, keepdim=True)
    return (recipe[:, GAIN] + detail) * (1 - lips - openings) + recipe[:, LIP_GAIN] * lips


def bounded_gain(images: Tensor, regions: Tensor, recipe: Tensor) -> Tensor:
    """What a recipe for the face does to each pixel, within the bounds that editing sets."""
    face, lips, openings = regions.chunk(3, dim=1)
    skin, logs = (face - lips - openings).relu(), logarithm(images)
    details = bands(images)
    amounts = recipe[:, DETAIL].maximum(-rgb(images, bounds.MOST_SOFTENING))
    detail = (details * amounts / (1 + (details / rgb(images, bounds.EDGES)).square())).sum(
        dim=1, keepdim=True
    )
    gain = _shaded(recipe[:, GAIN], logs, skin, openings) + detail
    gain = gain - weighted_mean(gain, skin * luma(logs).exp())
    bare = weighted_mean(logs, skin) + rgb(images, bounds.BARE_LIPS) - weighted_mean(logs, lips)
    return gain * skin + _on_lips(weighted_mean(recipe[:, LIP_GAIN], lips), bare) * lips


def _shaded(gain: Tensor, logs: Tensor, skin: Tensor, openings: Tensor) -> Tensor:
    around = blurred(logs * skin, bounds.SURROUNDINGS) / (blurred(skin, bounds.SURROUNDINGS) + 1e-4)
    depth, shading = luma(around - logs).relu(), luma(gain)
    above_nose = torch.arange(gain.shape[2], device=gain.device)[:, None] < gain.shape[2] // 2
    lids = (4 * blurred(openings * above_nose, bounds.LIDS)).clamp(max=1)
    room = bounds.EVEN_SKIN + torch.where(
        shading > 0, bounds.FADING * depth, bounds.DEEPENING * depth + bounds.EYE_SHADOW * lids
    )
    shares = torch.where(
        shading > 0, ((around - logs).relu() + bounds.FAINT) / (depth + bounds.FAINT), rgb(gain, bounds.SHADE)
    )
    return room * torch.tanh(shading / room) * shares + bounds.TINT * (gain - shading)


def _on_lips(gain: Tensor, to_bare: Tensor) -> Tensor:
    red, green, blue = gain.chunk(3, dim=1)
    painted = gain - rgb(gain, (0, 0, 0.5)) * (blue - green).relu() - 0.6 * red.relu()
    redder = ((to_bare[:, 1:2] - to_bare[:, :1]) / 0.15).clamp(0, 1)
    return torch.where(red >= green, painted, to_bare * redder * torch.tanh(bounds.WIPING * (green - red)))


def gained(images: Tensor, gain: Tensor) -> Tensor:
    edited = images + (images + (1 + 2 * FLOOR)) * torch.expm1(gain)
    # Clips as a file would, but lets the gradient pull a clipped pixel back.
    return edited + (edited.clamp(-1, 1) - edited).detach()
