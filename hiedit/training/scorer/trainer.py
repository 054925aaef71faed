"""Fine-tunes an ImageNet ResNet-18 on whole crops, mouths included."""

from dataclasses import dataclass

import torch
from torch import nn

from hiedit.face.alignment import CROP_SIZE
from hiedit.imaging.geometry import Pixels
from hiedit.training.augment import jittered_positions, relit
from hiedit.training.batches import Batches
from hiedit.training.exported import SCORER
from hiedit.training.faces import Faces
from hiedit.training.labels import Labels
from hiedit.training.resnet import IMAGENET_WEIGHTS, PretrainedClassifier
from hiedit.training.sheets import sheet_of
from hiedit.training.trainer import (
    Export,
    Settings,
    Terms,
    Trainer,
    cosine_decay,
    mixed_precision,
    update,
)
from hiedit.training.warping import sample


@dataclass(frozen=True)
class ScorerSettings(Settings):
    steps: int = 800
    batch: int = 64
    rate: float = 1e-3
    side: int = CROP_SIZE
    coarse: bool = False
    """For labels that come from small grey faces, such as FER+'s."""
    weights: str = IMAGENET_WEIGHTS
    """A safetensors file, or a model on the Hugging Face hub."""


class ScorerTrainer(Trainer):
    def __init__(self, settings: ScorerSettings, faces: Faces, device: torch.device) -> None:
        self._settings, self._names, self._device = settings, faces.names, device
        self._batches = Batches(faces, device)
        self._labels = Labels(self._batches, faces.names)
        self._scorer = PretrainedClassifier(len(faces.names), settings.coarse, settings.side).to(device)
        self.networks = nn.ModuleDict({"scorer": self._scorer})
        self.optimizers = {
            "scorer": torch.optim.AdamW(self._scorer.parameters(), weight_decay=0.05, fused=True)
        }

    def step(self, number: int, progress: float) -> Terms:
        if number == 0:
            self._scorer.start_from(self._settings.weights)
        batch = self._labels.batch(self._settings.batch)
        seen = relit(sample(batch.images, jittered_positions(batch.images)))
        with mixed_precision(self._device):
            loss = self._labels.loss(self._scorer.train()(seen), batch.labels)
        update(self.optimizers["scorer"], loss, self._settings.rate * cosine_decay(progress))
        return {"labels": loss}

    def sheet(self) -> Pixels:
        """For each label, the faces that score highest."""
        images = self._batches.held_out(256).images
        ranks = self._scorer.eval()(images).argsort(dim=0, descending=True)[:4]
        return sheet_of([images[rows] for rows in ranks.T])

    def validate(self) -> dict[str, float]:
        return self._labels.balanced_accuracy(lambda batch: self._scorer.eval()(batch.images))

    def exports(self, run_name: str) -> dict[str, Export]:
        inputs = {"image": self._batches.held_out(1).images.contiguous()}
        names = dict.fromkeys(self._names, "class-balanced logit")
        return {f"{run_name}_scorer": Export(self._scorer, inputs, ("logits",), names, SCORER)}
