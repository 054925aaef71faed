"""The inpainter and its discriminator.

Images run from −1 to 1. `mask` is the inside of the mouth, and `kept` the part of it that stays as it is.
`arch` is n × 3 × SIZE, as `hiedit.stages.mouth.arch` gives it.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from hiedit.stages.mouth.crop import SIZE
from hiedit.training.trainer import channels_last

LABEL_COUNT = 3
"""Smiling, and how clear the lines between the teeth and their biting edge are."""

_SLOPE = 0.2


def hole_of(mask: Tensor, kept: Tensor) -> Tensor:
    """What the networks may not see. It reaches into the lips, since a mesh can miss the rim of a tooth."""
    tall = functional.max_pool2d(mask, (11, 1), 1, (5, 0))
    return functional.max_pool2d(tall, (1, 9), 1, (0, 4)) * (1 - kept)


def fine_detail(images: Tensor) -> Tensor:
    grey = images.mean(dim=1)[:, None]
    return grey - functional.avg_pool2d(grey, 5, 1, 2)


def _drawn(arch: Tensor) -> Tensor:
    """n × 8 × SIZE × SIZE: the lines, the edge, and each pixel's place on its tooth."""
    number, distance, edge = arch[:, :, None].chunk(3, dim=1)
    below = torch.arange(SIZE, device=arch.device)[:, None] - edge
    above_edge, line = torch.sigmoid(-1.5 * below), torch.exp(-distance.square() / 1.5)
    planes = [
        2 * line * above_edge,
        2 * torch.exp(-below.square() / 6),
        (below / 14).clamp(-2.5, 2.5),
        2 * above_edge - 1,
        distance.clamp(max=8) / 3 - 1,
        torch.sin(2 * torch.pi * number),
        number.abs() / 2 - 1,
        number / 3,
    ]
    return torch.cat([plane.expand_as(below) for plane in planes], dim=1)


def _convolution(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, 2 + stride, stride, 1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.LeakyReLU(_SLOPE))


def _doubled(features: Tensor) -> Tensor:
    # Autocast would widen this to float32.
    with torch.autocast(features.device.type, enabled=False):
        doubled: Tensor = functional.interpolate(features, scale_factor=2.0, mode="bilinear")
    return doubled


class _Rise(nn.Module):
    """Doubles the resolution."""

    def __init__(self, inputs: int, outputs: int, style: int) -> None:
        super().__init__()
        self.narrow, self.mix = _convolution(inputs, outputs), _convolution(outputs, outputs)
        self.modulation = nn.Linear(style, 2 * outputs)

    def forward(self, features: Tensor, skipped: Tensor, style: Tensor) -> Tensor:
        gain, shift = self.modulation(style)[..., None, None].chunk(2, dim=1)
        mixed: Tensor = self.mix(_doubled(self.narrow(features) * (1 + gain) + shift) + skipped)
        return mixed


class Inpainter(nn.Module):
    """Takes light and colour from around the hole, and the places of the teeth from `arch`."""

    def __init__(self) -> None:
        super().__init__()
        widths, style = (32, 48, 64, 96), 96
        self.falls = nn.ModuleList(_convolution(a, b, 2) for a, b in pairwise((16, *widths)))
        self.style = nn.Sequential(nn.Linear(LABEL_COUNT + widths[-1], style), nn.LeakyReLU(_SLOPE))
        self.middle = _convolution(widths[-1], widths[-1])
        self.rises = nn.ModuleList(_Rise(a, b, style) for a, b in pairwise(widths[::-1]))
        self.finest = _convolution(widths[0], 16)
        self.outline = nn.Conv2d(16, 16, 1)
        self.paint = nn.Sequential(nn.LeakyReLU(_SLOPE), _convolution(16, 16), nn.Conv2d(16, 3, 1))

    def forward(self, image: Tensor, mask: Tensor, kept: Tensor, arch: Tensor, labels: Tensor) -> Tensor:
        hole = hole_of(mask, kept)
        depth = mask.cumsum(dim=2)
        from_lips = torch.cat([depth, depth[:, :, -1:] - depth], dim=1) * mask / 16
        seen = torch.cat([2 * image * (1 - hole), mask, kept, hole, from_lips, _drawn(arch) * hole], dim=1)
        features = seen = channels_last(seen)
        skipped = []
        for fall in self.falls:
            skipped.append(features := fall(features))
        style = self.style(torch.cat([labels * 4 - 2, features.mean(dim=(2, 3))], dim=1))
        features = self.middle(features)
        for rise, skip in zip(self.rises, skipped[-2::-1], strict=True):
            features = rise(features, skip, style)
        painted: Tensor = self.paint(_doubled(self.finest(features)) + self.outline(seen))
        return painted


class Discriminator(nn.Module):
    """Scores patches of the inside of a mouth, given what lies around it."""

    def __init__(self) -> None:
        super().__init__()
        falls = [nn.Conv2d(a, b, 4, 2, 1) for a, b in pairwise((8, 32, 48, 96))]
        layers = [*falls, nn.Conv2d(96, 128, 3, 2, 1), nn.Conv2d(128, 128, 3, 1, 1)]
        for layer in layers:
            nn.init.kaiming_normal_(layer.weight, _SLOPE)
        self.layers = nn.ModuleList(layers)
        self.near, self.far = nn.Conv2d(96, 1, 3, padding=1), nn.Conv2d(128, 1 + LABEL_COUNT, 1)

    def forward(
        self, image: Tensor, mask: Tensor, arch: Tensor, labels: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        """A score at each of two scales for each image, and the features of each layer."""
        around = 1 - hole_of(mask, torch.zeros_like(mask))
        inside = torch.cat([6 * fine_detail(image), torch.ones_like(mask), _drawn(arch)[:, :3] / 2], dim=1)
        seen = torch.cat([image * (mask + around), inside * mask], dim=1)
        latest = channels_last(seen)
        features = []
        for layer in self.layers:
            features.append(latest := functional.leaky_relu(layer(latest), _SLOPE))
        plain, labelled = self.far(latest).split([1, LABEL_COUNT], dim=1)
        far = plain + (labelled * (labels - 0.5)[..., None, None]).sum(dim=1, keepdim=True)
        return torch.cat([_over(mask, self.near(features[2])), _over(mask, far)], dim=1), features


def _over(mask: Tensor, scores: Tensor) -> Tensor:
    weights = functional.avg_pool2d(mask, SIZE // scores.shape[-1])
    return (scores * weights).sum(dim=(2, 3)) / (weights.sum(dim=(2, 3)) + 1e-3)
