"""The landmark model of appendix F: neither its generator nor its critic sees a picture."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from hiedit.face import mesh
from hiedit.imaging.geometry import Pixels
from hiedit.training.adversarial import gradient_penalty
from hiedit.training.batches import Batches
from hiedit.training.exported import LANDMARK_MOVER
from hiedit.training.faces import Faces
from hiedit.training.labels import Labels, log_odds
from hiedit.training.sheets import sheet_of
from hiedit.training.thin_plate import thin_plate_field
from hiedit.training.trainer import Export, Settings, Terms, Trainer, cosine_decay, update
from hiedit.training.warp.edits import prior_of
from hiedit.training.warp.maps import picked
from hiedit.training.warp.requests import each_change, random_change, unmet
from hiedit.training.warping import warp

# The paper's 49, as near as the mesh has them.
_POINTS = (
    *mesh.BROWS[0][:5],
    *mesh.BROWS[1][:5],
    *(33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380),
    *(168, 197, 5, 4, 64, 97, 2, 326, 294),
    *(61, 40, 37, 0, 267, 270, 291, 321, 314, 17, 84, 91, 81, 13, 311, 402, 14, 178),
)
_MOST_PIXELS = 5


@dataclass(frozen=True)
class LandmarkSettings(Settings):
    steps: int = 8000
    batch: int = 64
    rate: float = 3e-4
    adversarial: float = 1.0
    gradient_penalty: float = 10.0
    classification: float = 25.0
    cycle: float = 10.0
    sparsity: float = 5.0


def _layers(inputs: int, outputs: int, count: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, after in pairwise([inputs, *[128] * (count - 1)]):
        layers += [linear := nn.Linear(before, after), nn.LeakyReLU(0.2)]
        nn.init.kaiming_normal_(linear.weight, 0.2)
    return nn.Sequential(*layers, nn.Linear(128, outputs))


class _Model(nn.Module):
    mean: Tensor

    def __init__(self, mean: Tensor, label_count: int, exclusive: bool) -> None:
        super().__init__()
        self.register_buffer("mean", mean)
        self._exclusive = exclusive
        self.generator = _layers(mean.numel() + 2 * label_count, mean.numel(), 5)
        self.critic = _layers(mean.numel(), 1 + label_count, 10)

    def forward(self, landmarks: Tensor, change: Tensor) -> tuple[Tensor, Tensor]:
        points = picked(landmarks, _POINTS)
        return points, points + self.moves(points, self.log_odds(points).sigmoid(), change)

    def moves(self, points: Tensor, labels: Tensor, change: Tensor) -> Tensor:
        free: Tensor = self.generator(torch.cat([self._shape(points), labels, 3 * change], dim=1))
        return _MOST_PIXELS * (free / _MOST_PIXELS).tanh().reshape(points.shape)

    def verdicts(self, points: Tensor) -> Tensor:
        """How real each shape is, and then its logits."""
        verdicts: Tensor = self.critic(self._shape(points))
        return verdicts

    def log_odds(self, points: Tensor) -> Tensor:
        return log_odds(self.verdicts(points)[:, 1:], self._exclusive)

    def _shape(self, points: Tensor) -> Tensor:
        return (points - self.mean).flatten(1) / 2


class LandmarkTrainer(Trainer):
    def __init__(self, settings: LandmarkSettings, faces: Faces, device: torch.device) -> None:
        self._settings, self._names = settings, faces.names
        self._batches = Batches(faces, device)
        self._labels = Labels(self._batches, faces.names)
        rows = self._batches.training_rows
        self._points, self._known = picked(self._batches.points, _POINTS)[rows], self._batches.labels[rows]
        self._model = _Model(self._points.mean(dim=0), len(faces.names), self._labels.exclusive).to(device)
        self.networks = nn.ModuleDict({"model": self._model})
        self.optimizers = {
            name: torch.optim.Adam(network.parameters(), betas=(0.5, 0.999), fused=True)
            for name, network in self._model.named_children()
        }

    def step(self, number: int, progress: float) -> Terms:
        model, settings = self._model, self._settings
        rows = torch.randint(len(self._points), (settings.batch,), device=self._points.device)
        real, rate = self._points[rows], settings.rate * cosine_decay(progress)
        verdicts = model.verdicts(real)
        before = log_odds(verdicts[:, 1:].detach(), self._labels.exclusive)
        labels, change = before.sigmoid(), random_change(before)
        moves = model.moves(real, labels, change)
        fake = real + moves
        judged = model.verdicts(fake)
        back = model.moves(fake.detach(), (labels + change).clamp(0, 1), -change)
        terms = {
            "adversarial": -judged[:, 0].mean(),
            "classification": unmet(before, log_odds(judged[:, 1:], self._labels.exclusive), change),
            "cycle": (moves + back).square().sum(dim=2).mean(),
            "sparsity": moves.abs().sum(dim=2).mean(),
        }
        loss = torch.stack([getattr(settings, name) * term for name, term in terms.items()]).sum()
        update(self.optimizers["generator"], loss, rate)

        distance = (verdicts[:, 0] - model.verdicts(fake.detach())[:, 0]).mean()
        # The penalty mixes batches of pictures, so the shapes get an axis more.
        penalty = gradient_penalty(
            lambda mixed: model.verdicts(mixed[:, 0])[:, 0], real[:, None], fake[:, None]
        )
        learning = self._labels.loss(verdicts[:, 1:], self._known[rows])
        loss = settings.gradient_penalty * penalty - distance + settings.classification * learning
        update(self.optimizers["critic"], loss, rate)
        return terms | {"distance": distance, "gradient_penalty": penalty, "labels": learning}

    def sheet(self) -> Pixels:
        batch = self._batches.held_out(8)
        columns = [batch.images]
        for change in each_change(batch.labels):
            moved = (points.cpu().numpy() for points in self._model(batch.points, change))
            fields = torch.from_numpy(np.array(list(map(thin_plate_field, *moved))))
            columns.append(warp(batch.images, fields.to(change).permute(0, 3, 1, 2)))
        return sheet_of(columns)

    def validate(self) -> dict[str, float]:
        return self._labels.balanced_accuracy(
            lambda batch: self._model.verdicts(picked(batch.points, _POINTS))[:, 1:]
        )

    def exports(self, run_name: str) -> dict[str, Export]:
        inputs = {"landmarks": self._batches.held_out(1).points, "change": torch.eye(1, len(self._names))}
        edits = {name: prior_of(name).meaning for name in self._names}
        export = Export(self._model, inputs, ("points", "landed"), edits, LANDMARK_MOVER)
        return {f"{run_name}_{LANDMARK_MOVER}": export}
