"""The wavelet-based generator (section 3.3)."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from hiedit.stages.appearance.recipe import GAIN
from hiedit.stages.appearance.regions import colours_face, colours_lips
from hiedit.training.appearance.crops import Crops
from hiedit.training.appearance.prototypes import Prototypes, by_sign
from hiedit.training.appearance.recipes import (
    blurred,
    bounded_gain,
    gained,
    log_gain,
    logarithm,
    weighted_mean,
)
from hiedit.training.appearance.settings import AppearanceSettings
from hiedit.training.appearance.shades import Shades
from hiedit.training.appearance.wavelets import split, unpooled
from hiedit.training.trainer import channels_last, mixed_precision

_STYLE = 64
# A prototype is a mean over faces that mostly differ little, so it takes several to make a clear edit.
_USUAL_AMOUNT = 3

SKIPS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "wavelet": lambda whole, high: high,
    "plain": lambda whole, high: whole,
    "none": lambda whole, high: torch.zeros_like(high),
}
"""What skips the bottleneck, of a layer's features and their high frequencies."""


def _layer(inputs: int, outputs: int) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, 3, padding=1)
    nn.init.kaiming_normal_(convolution.weight, 0.6)
    return nn.Sequential(convolution, nn.LeakyReLU(0.2))


class AdaINBlock(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(width, width, 3, padding=dilation, dilation=dilation)
        self.second = nn.Conv2d(width, width, 3, padding=1)
        self.style = nn.Linear(_STYLE, 2 * width)

    def forward(self, features: Tensor, style: Tensor) -> Tensor:
        scale, shift = self.style(style)[..., None, None].chunk(2, dim=1)
        styled = torch.addcmul(shift, functional.instance_norm(self.first(features)), 1 + scale)
        change: Tensor = self.second(functional.leaky_relu(styled, 0.2))
        return features + change


class WaveletNetwork(nn.Module):
    """Three encoding and three decoding blocks."""

    def __init__(self, inputs: int, label_count: int, widths: Sequence[int], blocks: int, skips: str) -> None:
        super().__init__()
        self._skip = SKIPS[skips]
        self.stem = _layer(inputs, widths[0])
        self.encoders = nn.ModuleList(_layer(wide, wider) for wide, wider in pairwise(widths))
        self.style = nn.Linear(2 * label_count, _STYLE)
        nn.init.normal_(self.style.weight)
        self.blocks = nn.ModuleList(AdaINBlock(widths[-1], 1 + index % 3) for index in range(blocks))
        self.narrowers = nn.ModuleList(nn.Conv2d(wider, wide, 1) for wide, wider in pairwise(widths))
        self.decoders = nn.ModuleList(_layer(wide, wide) for wide in widths[:-1])

    def forward(self, planes: Tensor, change: Tensor) -> tuple[list[Tensor], Tensor]:
        """The decoder's features from coarse to fine, and the code of the change."""
        features, skips = self.stem(channels_last(planes)), []
        for encoder in self.encoders:
            low, high = split(features)
            skips.append(self._skip(features, high))
            features = encoder(low)
        style = self.style(by_sign(change))
        for block in self.blocks:
            features = block(features, style)
        levels = [features]
        for narrower, decoder, high in reversed(list(zip(self.narrowers, self.decoders, skips, strict=True))):
            levels.append(decoder(unpooled(narrower(levels[-1])) + high))
        return levels, style


class Generator(nn.Module):
    """Gives the recipe that makes `change`, a difference of labels, to an aligned crop."""

    reach: Tensor

    def __init__(self, names: Sequence[str], settings: AppearanceSettings) -> None:
        super().__init__()
        widths = [settings.width * factor for factor in (1, 2, 4, 6)]
        self.paints, self._varies_shades = settings.paints, float(settings.varies_shades)
        self.body = WaveletNetwork(8, len(names), widths, settings.blocks, settings.skips)
        self.fine = nn.Conv2d(widths[0], 3 if self.paints else 2, 3, padding=1)
        self.smooth = nn.Conv2d(widths[2], 8, 3, padding=1)
        self.overall = nn.Linear(widths[3] + _STYLE, 11)
        self.prototypes = Prototypes(names, settings.templates)
        self.shades = Shades(len(names))
        for head in (self.fine, self.smooth, self.overall):
            head.weight.data *= 0.05
        reach = [[colours_face(name), colours_lips(name), not colours_face(name)] for name in names]
        self.register_buffer("reach", torch.tensor(reach, dtype=torch.float32), persistent=False)

    def forward(self, crops: Crops, change: Tensor) -> Tensor:
        image, regions = crops.images, crops.regions
        logs, face = logarithm(image), regions[:, :1]
        # Seen against the skin's own colour, faces of every tone and in any light look much alike.
        relative = logs - weighted_mean(logs, face)
        planes = torch.cat(
            [image, 1.5 * relative, face - regions[:, 2:] - crops.hair * self._dyes(change), regions[:, 1:2]],
            dim=1,
        )
        strength = change.abs().amax(dim=1, keepdim=True)
        direction = change if self.paints else change / strength.clamp(min=1e-6)
        with (
            mixed_precision(image.device)
            if self.training
            else torch.autocast(image.device.type, enabled=False)
        ):
            (bottom, coarse, _, top), style = self.body(planes, direction)
            heads = (
                self.fine(top),
                self.smooth(coarse),
                self.overall(torch.cat([bottom.mean((2, 3)), style], 1)),
            )
        fine, smooth, overall = (head.float() for head in heads)
        if self.paints:
            gain = logarithm(torch.tanh(fine)) - logs
            return torch.cat([gain, torch.zeros_like(gain[:, :2]), gain], dim=1)
        on_face, on_lips, on_hair = (
            (direction.abs() @ self.reach).clamp(max=1)[..., None, None].chunk(3, dim=1)
        )
        amounts, shading, tint, texture, _ = _enlarged(smooth).tensor_split([2, 3, 6, 7], dim=1)
        lip_amount, lip_tint, dye = overall[..., None, None].tensor_split([1, 4], dim=1)
        local_amount = blurred(fine[:, :1], 1.0)
        colour, detail = self.prototypes(crops.points, direction).tensor_split([3], dim=1)
        lips = weighted_mean(colour, regions[:, 1:2]) * _amount(lip_amount) + 0.1 * torch.tanh(lip_tint)
        colour = (
            colour * _amount(amounts[:, :1] + local_amount)
            + 0.01 * torch.tanh(shading)
            + 0.003 * torch.tanh(tint)
        )
        detail = torch.tanh(detail * _amount(amounts[:, 1:]) + 0.25 * torch.tanh(texture))
        inside = (2 * blurred(face, 2.5) - 1).relu() * on_face
        gain = (
            0.8 * torch.tanh(colour / 0.8) * inside
            + self.shades(crops, by_sign(direction), dye * self._varies_shades) * crops.hair * on_hair
        )
        return (
            torch.cat([gain, detail * inside, (lips * on_lips).expand_as(gain)], dim=1)
            * strength[..., None, None]
        )

    def gain(self, crops: Crops, recipe: Tensor, change: Tensor) -> Tensor:
        """What editing would make of the recipe."""
        if self.paints:
            return log_gain(crops.images, crops.regions, recipe)
        return torch.where(
            self._dyes(change), recipe[:, GAIN], bounded_gain(crops.images, crops.regions, recipe)
        )

    def edited(self, crops: Crops, change: Tensor) -> Tensor:
        return gained(crops.images, self.gain(crops, self(crops, change), change))

    def _dyes(self, change: Tensor) -> Tensor:
        return (change.abs() @ self.reach[:, 2:])[..., None, None] > 0


class Offered(nn.Module):
    """The generator as it is exported, with only some of the labels on its axis."""

    columns: Tensor

    def __init__(self, generator: Generator, columns: Tensor) -> None:
        super().__init__()
        self.generator = generator
        self.register_buffer("columns", columns)

    def forward(
        self, image: Tensor, regions: Tensor, landmarks: Tensor, change: Tensor, hair: Tensor | None = None
    ) -> Tensor:
        crops = Crops(image, regions, landmarks, torch.zeros_like(image[:, :1]) if hair is None else hair)
        recipe: Tensor = self.generator(crops, change @ self.columns)
        return recipe


def _amount(logits: Tensor) -> Tensor:
    return _USUAL_AMOUNT * (1 + 0.7 * torch.tanh(0.5 * logits))


def _enlarged(planes: Tensor) -> Tensor:
    return blurred(planes, 1.0, zoom=4)
