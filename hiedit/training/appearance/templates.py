"""A correction to each edit's prototype, which all faces share.

A free one is soon covered in blotches that sway the classifier. So it may only shade the eyelids, and mix the
ways in which real faces differ from each other.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from hiedit.face.alignment import CROP_SIZE
from hiedit.stages.appearance.regions import colours_lips
from hiedit.training.appearance.recipes import blurred, luma

_MODES = 32
_SIDE = CROP_SIZE // 2
# In logarithms, for colour and for detail: how much a pixel usually differs between faces, at most.
_MOST_SPREAD = (0.06, 0.06, 0.06, 0.4, 0.4)
# In pixels of the crop.
_LIDS, _BORDER, _BROWS = 3.0, 3.0, (28, 42)


class Templates(nn.Module):
    modes: Tensor
    lids: Tensor
    cosmetic: Tensor

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        count = 2 * len(names)
        cosmetic = torch.tensor([[float(colours_lips(name))] for name in names]).repeat(2, 1)
        self.register_buffer("cosmetic", cosmetic, persistent=False)
        self.register_buffer("modes", torch.zeros(_MODES, 5, _SIDE, _SIDE // 2))
        self.register_buffer("lids", torch.zeros(1, 1, CROP_SIZE, CROP_SIZE))
        self.mix = nn.Parameter(torch.zeros(count, _MODES))
        self.shadow = nn.Parameter(torch.zeros(count, _SIDE * _SIDE // 2))

    def forward(self, chosen: Tensor) -> Tensor:
        """Planes like a prototype's."""
        planes = (chosen @ self.mix @ self.modes.flatten(1)).reshape(-1, *self.modes.shape[1:])
        colour, detail = blurred(_whole(planes), 0.6, zoom=2).tensor_split([3], dim=1)
        shadow = blurred(
            _whole((chosen * self.cosmetic.T @ self.shadow).reshape(-1, 1, _SIDE, _SIDE // 2)), 1.0, zoom=2
        )
        # Most of a tint that faces differ in comes from their light.
        colour = torch.lerp(luma(colour).expand_as(colour), colour, 0.5)
        return torch.cat([colour + 0.4 * torch.tanh(shadow) * self.lids, detail], dim=1)

    def oddness(self, chosen: Tensor) -> Tensor:
        """The squared length of the mix, in standard deviations of real faces."""
        return (chosen @ self.mix).square().sum(dim=1).mean()

    @torch.no_grad()
    def fit(self, halves: Tensor, regions: Tensor) -> None:
        """From the `halved` looks of many faces, and the regions of the mean mesh."""
        face, lips, openings = regions.chunk(3, dim=1)
        rows = torch.arange(CROP_SIZE, device=face.device)[:, None]
        eyes = openings * (rows < CROP_SIZE // 2)
        self.lids = (5 * blurred(eyes, _LIDS) - 0.2).clamp(0, 1)
        skin = (2 * blurred(face, _BORDER) - 1).relu() * (1 - 2 * blurred(lips + openings, 1.0)).relu()
        # Foreheads differ mostly in their fringes, which would come out as bands.
        skin = skin * ((rows - _BROWS[0]) / (_BROWS[1] - _BROWS[0])).clamp(0, 1)
        differences = halves - halves.median(dim=0).values
        spread = 1.5 * differences.abs().median(dim=0).values + 1e-4
        # Clipped, so that the few faces with a fringe or glasses do not make the main modes.
        scores = (differences / spread).clamp(-2, 2) * halved(skin)
        scores[:, 3:] *= 0.5
        _, sizes, modes = torch.svd_lowrank(scores.flatten(1) - scores.mean(dim=0).flatten(), _MODES)
        scale = spread.minimum(spread.new_tensor(_MOST_SPREAD)[:, None, None])
        found = (modes * sizes).T.reshape(-1, *self.modes.shape[1:]) * scale / len(halves) ** 0.5
        self.modes[: len(found)] = found


def halved(planes: Tensor) -> Tensor:
    """The mean of a face's two sides, at half the size."""
    return functional.avg_pool2d(planes + planes.flip(3), 2)[..., : _SIDE // 2] / 2


def _whole(half: Tensor) -> Tensor:
    return torch.cat([half, half.flip(3)], dim=3)
