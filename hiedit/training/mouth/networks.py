"""The inpainter, the encoder that describes a real mouth to it, and the discriminator.

Images run from −1 to 1. `mask` is the inside of the mouth, and `kept` the part of it that stays as it is.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from hiedit.stages.mouth.crop import SIZE

CODE_SIZE = 32
LABEL_COUNT = 2
"""Smiling, and how clearly the teeth stand apart."""

_SLOPE = 0.2


def hole_of(mask: Tensor, kept: Tensor) -> Tensor:
    """What the networks may not see. It reaches into the lips, since a mesh can miss the rim of a tooth."""
    tall = functional.max_pool2d(mask, (11, 1), 1, (5, 0))
    return functional.max_pool2d(tall, (1, 9), 1, (0, 4)) * (1 - kept)


def fine_detail(images: Tensor) -> Tensor:
    grey = images.mean(dim=1)[:, None]
    return grey - functional.avg_pool2d(grey, 5, 1, 2)


def _places() -> Tensor:
    """1 × 8 × SIZE × SIZE: x, y, and waves across the crop that are about as long as teeth are wide."""
    steps = torch.linspace(-1, 1, SIZE)
    x, y = torch.meshgrid(steps, steps, indexing="xy")
    waves = [wave(x * torch.pi * count) for count in (4, 7.5, 11) for wave in (torch.sin, torch.cos)]
    return torch.stack([x, y, *waves])[None]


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
    """Takes light and colour from around the hole, and the arrangement of the teeth from a code."""

    places: Tensor

    def __init__(self) -> None:
        super().__init__()
        widths, style = (32, 64, 80, 96), 96
        self.register_buffer("places", _places(), persistent=False)
        self.falls = nn.ModuleList(_convolution(a, b, 2) for a, b in pairwise((16, *widths)))
        self.style = nn.Sequential(
            nn.Linear(CODE_SIZE + LABEL_COUNT + widths[-1], style), nn.LeakyReLU(_SLOPE)
        )
        self.layout = nn.Linear(CODE_SIZE + LABEL_COUNT, 32 * 8 * 8)
        self.middle = _convolution(widths[-1] + 32, widths[-1])
        self.rises = nn.ModuleList(_Rise(a, b, style) for a, b in pairwise(widths[::-1]))
        self.finest = _convolution(widths[0], 16)
        self.outline = nn.Conv2d(16, 16, 3, padding=1)
        self.paint = nn.Sequential(_convolution(16, 16), nn.Conv2d(16, 3, 3, padding=1))

    def forward(self, image: Tensor, mask: Tensor, kept: Tensor, labels: Tensor, code: Tensor) -> Tensor:
        hole = hole_of(mask, kept)
        depth = mask.cumsum(dim=2)
        from_lips = torch.cat([depth, depth[:, :, -1:] - depth], dim=1) * mask / 16
        places = self.places.expand(len(mask), -1, -1, -1)
        seen = torch.cat([image * (1 - hole), mask, kept, hole, from_lips, places], dim=1)
        features = seen = seen.contiguous(memory_format=torch.channels_last) if self.training else seen
        skipped = []
        for fall in self.falls:
            skipped.append(features := fall(features))
        asked = torch.cat([code, labels * 2 - 1], dim=1)
        style = self.style(torch.cat([asked, features.mean(dim=(2, 3))], dim=1))
        layout = self.layout(asked).unflatten(1, (8, 8, 32)).permute(0, 3, 1, 2)
        features = self.middle(torch.cat([features, layout], dim=1))
        for rise, skip in zip(self.rises, skipped[-2::-1], strict=True):
            features = rise(features, skip, style)
        painted: Tensor = self.paint(_doubled(self.finest(features)) + self.outline(seen))
        return painted


class Encoder(nn.Module):
    """A code of unit variance. Told where the teeth are, the inpainter need not blur them to be right."""

    def __init__(self) -> None:
        super().__init__()
        falls = (_convolution(a, b, 2) for a, b in pairwise((8, 32, 64, 96, 128)))
        self.layers = nn.Sequential(
            *falls, nn.Flatten(), nn.Linear(128 * 8 * 8, CODE_SIZE), nn.BatchNorm1d(CODE_SIZE, affine=False)
        )

    def forward(self, image: Tensor, mask: Tensor) -> Tensor:
        # Without its brightness and cast, which the inpainter must take from around the mouth.
        inside = (image + 1) * mask
        level = inside.sum(dim=(2, 3), keepdim=True) / (mask.sum(dim=(2, 3), keepdim=True) + 1)
        inside = inside / (level + 0.05) - mask
        seen = torch.cat([inside, 6 * mask * fine_detail(image), mask.expand(-1, 4, -1, -1)], dim=1)
        code: Tensor = self.layers(seen.contiguous(memory_format=torch.channels_last))
        return code


class Discriminator(nn.Module):
    """Scores patches of the inside of a mouth, given what lies around it."""

    def __init__(self) -> None:
        super().__init__()
        falls = [nn.Conv2d(a, b, 4, 2, 1) for a, b in pairwise((8, 32, 64, 96))]
        layers = [*falls, nn.Conv2d(96, 128, 3, 2, 1), nn.Conv2d(128, 128, 3, 1, 1)]
        for layer in layers:
            nn.init.kaiming_normal_(layer.weight, _SLOPE)
        self.layers = nn.ModuleList(layers)
        self.near, self.far = nn.Conv2d(96, 1, 3, padding=1), nn.Conv2d(128, 1 + LABEL_COUNT, 1)

    def forward(self, image: Tensor, mask: Tensor, labels: Tensor) -> tuple[Tensor, list[Tensor]]:
        """A score at each of two scales for each image, and the features of each layer."""
        around = 1 - hole_of(mask, torch.zeros_like(mask))
        seen = torch.cat([image * mask, 6 * mask * fine_detail(image), mask, image * around], dim=1)
        latest = seen.contiguous(memory_format=torch.channels_last) if self.training else seen
        features = []
        for layer in self.layers:
            features.append(latest := functional.leaky_relu(layer(latest), _SLOPE))
        plain, labelled = self.far(latest).split([1, LABEL_COUNT], dim=1)
        far = plain + (labelled * (labels - 0.5)[..., None, None]).sum(dim=1, keepdim=True)
        return torch.cat([_over(mask, self.near(features[2])), _over(mask, far)], dim=1), features


def _over(mask: Tensor, scores: Tensor) -> Tensor:
    weights = functional.avg_pool2d(mask, SIZE // scores.shape[-1])
    return (scores * weights).sum(dim=(2, 3)) / (weights.sum(dim=(2, 3)) + 1e-3)
