"""Fine-tunes an ImageNet ResNet-18 on whole crops, mouths included."""

from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from hiedit.errors import ModelError
from hiedit.imaging.geometry import Pixels
from hiedit.training.augment import jittered_positions, relit
from hiedit.training.batches import Batches
from hiedit.training.faces import Faces
from hiedit.training.labels import Labels, coarsened
from hiedit.training.scorer.resnet import ResNet18
from hiedit.training.sheets import sheet_of
from hiedit.training.trainer import (
    Export,
    Settings,
    Terms,
    Trainer,
    channels_last,
    cosine_decay,
    mixed_precision,
    update,
)
from hiedit.training.warping import sample

KIND = "score"


@dataclass(frozen=True)
class ScorerSettings(Settings):
    steps: int = 2000
    batch: int = 64
    rate: float = 1e-3
    coarse: bool = False
    """For labels that come from small grey faces, such as FER+'s."""
    weights: str = "timm/resnet18.a1_in1k"
    """A safetensors file, or a model on the Hugging Face hub."""


class Scorer(nn.Module):
    def __init__(self, label_count: int, coarse: bool) -> None:
        super().__init__()
        self.resnet, self._coarse = ResNet18(label_count), coarse

    def forward(self, image: Tensor) -> Tensor:
        if self._coarse:
            image = functional.interpolate(coarsened(image), image.shape[2:], mode="bilinear")
        logits: Tensor = self.resnet(channels_last(image))
        return logits


class ScorerTrainer(Trainer):
    def __init__(self, settings: ScorerSettings, faces: Faces, device: torch.device) -> None:
        self._settings, self._names, self._device = settings, faces.names, device
        self._batches = Batches(faces, device)
        self._labels = Labels(self._batches, faces.names)
        self._scorer = Scorer(len(faces.names), settings.coarse).to(device)
        self.networks = nn.ModuleDict({"scorer": self._scorer})
        self.optimizers = {
            "scorer": torch.optim.AdamW(self._scorer.parameters(), weight_decay=0.05, fused=True)
        }

    def step(self, number: int, progress: float) -> Terms:
        if number == 0:
            self._scorer.resnet.load_state_dict(_pretrained(self._settings.weights), strict=False)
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
        return {f"{run_name}_scorer": Export(self._scorer, inputs, ("logits",), names, KIND)}


def _pretrained(weights: str) -> dict[str, Tensor]:
    from huggingface_hub import hf_hub_download

    try:
        return load_file(
            weights if Path(weights).is_file() else hf_hub_download(weights, "model.safetensors")
        )
    except Exception as error:  # the hub's client raises whatever its transport does
        raise ModelError(f"cannot get the weights {weights}: {str(error).splitlines()[0]}") from error
