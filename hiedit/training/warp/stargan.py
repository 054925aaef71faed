"""The paper's main baseline: StarGAN, which paints the crop anew. It has the slim warp's trunk and judges."""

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
from hiedit.training.warp.slim import FINE_CHANNELS, TRUNK_CHANNELS, Trunk
from hiedit.training.warp.trainer import WarpTrainer
from hiedit.training.warping import sample


@dataclass(frozen=True)
class StarGanSettings(WarpSettings):
    residual: bool = False
    """Adds its output to the input. StarGAN does not, but a short run then starts from a sharp picture."""
    reconstruction: float = 250.0
    """Pulls no change toward the input. StarGAN lacks it, and a short run could not learn to copy without."""


class _Painter(Trunk):
    def __init__(self, label_count: int, residual: bool) -> None:
        super().__init__(label_count)
        # A linear way out of the trunk's first layers lets a short run learn to copy.
        self.copy = None if residual else nn.ConvTranspose2d(FINE_CHANNELS, 3, 8, 4, 2)
        last = nn.Conv2d(64, 3 * 4 * 4, 3, padding=1)
        for weight in last.parameters():
            nn.init.zeros_(weight)
        self.head = nn.Sequential(nn.Conv2d(TRUNK_CHANNELS, 64, 1), nn.SiLU(), last, nn.PixelShuffle(4))

    def forward(self, maps: Tensor, labels: Tensor, change: Tensor) -> Tensor:
        features, _ = self.encode(maps, labels, change)
        start = maps[:, :3] if self.copy is None else self.copy(features[:, -FINE_CHANNELS:])
        painted: Tensor = start.float() + self.head(features).float()
        return painted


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
        return _Painter(len(self._names), self._settings.residual)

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
            same = painted(images, half, labels, torch.zeros_like(change))
        # The guides know faces with the inner mouth masked, but the critic must see the painted teeth.
        guided = sample(without_inner_mouth(edited, points), jittered_positions(images))
        terms = self._judged(guided, edited[half], before, change) | {
            "cycle": functional.l1_loss(back, images[half]),
            "reconstruction": functional.l1_loss(same, images[half]),
        }
        return terms, images[half], edited[half]

    def _edited(self, batch: Batch, change: Tensor, strength: float) -> Tensor:
        edited: Tensor = _Exported(self._model).eval()(batch.images, batch.points, change)
        return edited

    def exports(self, run_name: str) -> dict[str, Export]:
        (warp,) = super().exports(run_name).values()
        painter = replace(warp, network=_Exported(self._model), outputs=("edited",), edit_kind=PAINTER)
        return {f"{run_name}_{PAINTER}": painter}
