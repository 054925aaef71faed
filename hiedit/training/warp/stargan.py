"""The paper's main baseline: StarGAN, which paints the crop. It has the slim warp's trunk and judges."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from hiedit.training.augment import jittered_positions
from hiedit.training.batches import Batch
from hiedit.training.exported import PAINTER
from hiedit.training.trainer import Export, Terms, mixed_precision
from hiedit.training.warp.maps import without_inner_mouth
from hiedit.training.warp.model import WarpModel
from hiedit.training.warp.presets import WarpSettings
from hiedit.training.warp.requests import random_change
from hiedit.training.warp.slim import TRUNK_CHANNELS, Trunk
from hiedit.training.warp.trainer import WarpTrainer
from hiedit.training.warping import sample


@dataclass(frozen=True)
class StarGanSettings(WarpSettings):
    """Here `cycle` weighs the L1 distance between a face and its edit undone."""


class _Painter(Trunk):
    """Adds to its input. StarGAN paints from nothing, which in a short run gives only a blur."""

    def __init__(self, label_count: int) -> None:
        super().__init__(label_count)
        self.templates = nn.Parameter(torch.zeros(label_count, 3 * 32 * 32))
        last = nn.Conv2d(64, 3 * 4 * 4, 3, padding=1)
        for weight in last.parameters():
            nn.init.zeros_(weight)
        self.head = nn.Sequential(nn.Conv2d(TRUNK_CHANNELS, 64, 1), nn.SiLU(), last, nn.PixelShuffle(4))

    def forward(self, maps: Tensor, labels: Tensor, change: Tensor) -> Tensor:
        shared = (change @ self.templates).float().reshape(-1, 3, 32, 32)
        painted: Tensor = self.head(self.encode(maps, labels, change)[0]).float()
        return maps[:, :3] + painted + functional.interpolate(shared, scale_factor=4, mode="bilinear")


class _Exported(nn.Module):
    def __init__(self, parts: WarpModel) -> None:
        super().__init__()
        self.parts = parts

    def forward(self, image: Tensor, landmarks: Tensor, change: Tensor) -> Tensor:
        labels = self.parts.log_odds(without_inner_mouth(image, landmarks)).sigmoid()
        edited: Tensor = self.parts.generator(self.parts.maps(image, landmarks), labels, change)
        return edited.clamp(-1, 1)


class StarGanTrainer(WarpTrainer):
    _settings: StarGanSettings

    def _new_generator(self) -> nn.Module:
        return _Painter(len(self._names))

    def _generator_terms(self) -> tuple[Terms, Tensor, Tensor]:
        batch = self._batches.random(self._settings.batch)
        images, points, half = batch.images, batch.points, slice((self._settings.batch + 1) // 2)

        def painted(source: Tensor, rows: slice, labels: Tensor, change: Tensor) -> Tensor:
            edited: Tensor = self._generator(
                self._model.maps(source[rows], points[rows]), labels[rows], change[rows]
            )
            return edited

        with mixed_precision(self._device):
            with torch.no_grad():
                before = self._model.log_odds(without_inner_mouth(images, points))
            labels, change = before.sigmoid(), random_change(before)
            edited = painted(images, slice(None), labels, change)
            back = painted(edited, half, (labels + change).clamp(0, 1), -change)
        # The guides know faces with the inner mouth masked, but the critic must see the painted teeth.
        guided = sample(without_inner_mouth(edited, points), jittered_positions(images))
        terms = self._judged(guided, edited[half], before, change)
        return terms | {"cycle": functional.l1_loss(back, images[half])}, images[half], edited[half]

    def _edited(self, batch: Batch, change: Tensor, strength: float) -> Tensor:
        edited: Tensor = _Exported(self._model).eval()(batch.images, batch.points, change)
        return edited

    def exports(self, run_name: str) -> dict[str, Export]:
        (warp,) = super().exports(run_name).values()
        painter = replace(warp, network=_Exported(self._model), outputs=("edited",), edit_kind=PAINTER)
        return {f"{run_name}_{PAINTER}": painter}
