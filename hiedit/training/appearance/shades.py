"""The colour of real hair with and without each label, and the curve that leads from one colour to another.

A shade is eight planes of one pixel, in logits, as `hiedit.stages.appearance.dye.Shade` has them.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from hiedit.stages.appearance import bounds
from hiedit.stages.appearance.recipe import FLOOR
from hiedit.stages.appearance.regions import colours_face
from hiedit.training.appearance.crops import Crops, HairMasks, crops_of
from hiedit.training.appearance.recipes import blurred, luma, weighted_mean
from hiedit.training.batches import Batches

_PARTS = [1, 1, 3, 3]
"""Level, contrast, tint and tilt."""
_FACES_PER_SHADE = 100
_WHITE = 1 + 2 * FLOOR
# In level: how far the network may leave the usual shade, what makes a colour light or dark by nature,
# and how far hair moves even if it is already past such a colour.
_LEEWAY, _DISTINCT, _LEAST_STEP = 0.7, 0.35, 0.35
# How far the level falls as the face's brightest parts go from the second luma to the first.
_DIM, _BRIGHT, _MOST_DIMNESS = 0.2, 0.7, 1.5


class Shades(nn.Module):
    usual: Tensor

    def __init__(self, label_count: int) -> None:
        super().__init__()
        # With each label, then without each. They are measured afresh from the data, in seconds.
        self.register_buffer("usual", torch.zeros(2 * label_count, sum(_PARTS)), persistent=False)

    @torch.no_grad()
    def measure(self, batches: Batches, names: Sequence[str], parsed: HairMasks) -> None:
        for place in range(2 * len(names)):
            column = place % len(names)
            labels = batches.labels[batches.training_rows, column]
            rows = batches.training_rows[labels > 0.5 if place < len(names) else labels <= 0.5]
            if len(rows) and not colours_face(names[column]):
                batch = batches.at(rows[:: -(-len(rows) // _FACES_PER_SHADE)])
                crops = crops_of(batch, parsed(batch.images))
                shades = shade_of(crops.images, crops.hair)
                shades[:, :1] += _dimness(crops)
                self.usual[place] = shades.flatten(1).median(dim=0).values

    def forward(self, crops: Crops, signed: Tensor, choices: Tensor) -> Tensor:
        """The gain that dyes hair. `signed` picks a row of `usual`, and the network's `choices` vary it."""
        before = shade_of(crops.images, crops.hair)
        usual, opposite = ((rows @ self.usual)[..., None, None] for rows in (signed, _swapped(signed)))
        lighter, hue, bolder, richer, tilted = torch.split(torch.tanh(0.4 * choices), [1, 3, 1, 1, 1], dim=1)
        level, contrast, tint, tilt = torch.split(usual, _PARTS, dim=1)
        way = level - opposite[:, :1]
        way = way.sign() * (way.abs() > _DISTINCT)
        level = level + _LEEWAY * lighter - _dimness(crops)
        overshoot = (way * (before[:, :1] - level) + _LEAST_STEP * way.abs()).relu()
        level = level + way * overshoot
        removing = signed.chunk(2, dim=1)[1].sum(dim=1)[:, None, None, None]
        # The classifier would have brown hair copper, and darkened hair as dull as slate.
        paling = ((1 - richer) / 2).square() * (0.7 - 0.55 * removing * way.abs())
        tint = tint * (1 - paling) + 0.008 * (hue - luma(hue))
        # Hair that is far from a colour keeps its own tint, and only moves further away.
        tint = torch.lerp(tint, before[:, 2:5], removing * (overshoot / (2 * _LEAST_STEP)).clamp(max=1))
        after = torch.cat([level, contrast * (1 + 0.2 * bolder), tint, tilt * (1 + 0.5 * tilted)], dim=1)
        return torch.log((_WHITE + _dyed(crops.images, before, after)) / (_WHITE + crops.images) + 1e-6)


def shade_of(images: Tensor, hair: Tensor) -> Tensor:
    weights = (2 * blurred(hair, 1.0) - 1).relu() ** 4
    values = _logits(images)
    tones = luma(values)
    level = weighted_mean(tones, weights)
    variance = weighted_mean((tones - level).square(), weights) + 1e-3
    tint, tilt = (weighted_mean((values - tones) * factor, weights) for factor in (1, tones - level))
    return torch.cat([level, variance.sqrt(), tint, tilt / variance], dim=1)


def _swapped(signed: Tensor) -> Tensor:
    return torch.cat(signed.chunk(2, dim=1)[::-1], dim=1)


def _dimness(crops: Crops) -> Tensor:
    """The shine on a face tells the light more than the skin's tone."""
    bright = weighted_mean((luma(crops.images) / 2 + 0.5) ** 12, crops.regions[:, :1]).add(1e-12) ** (1 / 12)
    return _MOST_DIMNESS * ((_BRIGHT - bright) / (_BRIGHT - _DIM)).clamp(0, 1)


def _logits(images: Tensor) -> Tensor:
    return torch.log((_WHITE + images) / (_WHITE - images))


def _dyed(images: Tensor, before: Tensor, after: Tensor) -> Tensor:
    old_level, old_contrast, old_tint, old_tilt = torch.split(before, _PARTS, dim=1)
    level, contrast, tint, tilt = torch.split(after, _PARTS, dim=1)
    values = _logits(images)
    tones = luma(values)
    deviations = ((tones - old_level) / old_contrast).clamp(-2, 2)
    streaks = values - tones - old_tint - old_tilt * old_contrast * deviations
    lift = (level - old_level).clamp(-bounds.MOST_DROP, bounds.MOST_LIFT)
    tones = old_level + lift + (tones - old_level) * (contrast / old_contrast).clamp(*bounds.HAIR_CONTRAST)
    richness, old_richness = (one.amax(1, True) - one.amin(1, True) + 0.05 for one in (tint, old_tint))
    streaks = bounds.STREAKS * (richness / old_richness).clamp(max=1) * streaks
    values = tones + tint + tilt * contrast * deviations + streaks
    return _WHITE * torch.tanh(values / 2)
