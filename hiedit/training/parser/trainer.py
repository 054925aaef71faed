"""Trains the parser with a cross-entropy that favours the small parts."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from hiedit.errors import InputError
from hiedit.face.parts import VIEW_SIZE, Part
from hiedit.imaging.geometry import Pixels
from hiedit.training.batches import Batches
from hiedit.training.faces import Faces
from hiedit.training.parser.network import Parser
from hiedit.training.parser.scenes import varied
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

_SMALL_PARTS = (Part.GLASSES, Part.EYES, Part.BROWS, Part.INNER_MOUTH, Part.LIPS)
_DARK_SKIN = 0.42
_VALIDATION_FACES = 250


@dataclass(frozen=True)
class ParserSettings(Settings):
    steps: int = 6500
    batch: int = 8
    rate: float = 5e-3


class ParserTrainer(Trainer):
    def __init__(self, settings: ParserSettings, faces: Faces, device: torch.device) -> None:
        if faces.masks.shape[1:] != (VIEW_SIZE, VIEW_SIZE):
            raise InputError("this data has no masks: prepare it with --network parser")
        self._settings, self._device = settings, device
        self._batches = Batches(faces.labelled(["glasses", "skin_lightness"]), device)
        glasses, lightness = self._batches.labels[self._batches.training_rows].nan_to_num().T
        self._draw_weights = 1 + 3 * glasses + 2 * (lightness < _DARK_SKIN)
        self._class_weights = torch.tensor(
            [2.5 if part in _SMALL_PARTS else 1 for part in Part], device=device
        )
        self._parser = Parser().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.networks = nn.ModuleDict({"parser": self._parser})
        self.optimizers = {
            "parser": torch.optim.AdamW(self._parser.parameters(), weight_decay=0.05, fused=True)
        }

    def step(self, number: int, progress: float) -> Terms:
        images, classes = varied(self._batches.random(self._settings.batch, self._draw_weights))
        self._parser.train()
        with mixed_precision(self._device):
            logits = self._parser.logits(channels_last(images))
        # Each output answers for four pixels.
        fours = functional.pixel_unshuffle(classes[:, None], 2)
        loss = -(logits.log_softmax(dim=1).gather(1, fours) * self._class_weights[fours]).mean()
        update(self.optimizers["parser"], loss, self._settings.rate * cosine_decay(progress))
        return {"cross_entropy": loss}

    def sheet(self) -> Pixels:
        images, classes = varied(self._batches.held_out(12))
        steps = torch.arange(len(Part), device=self._device)[:, None] * torch.tensor(
            [2, 3, 5.5], device=self._device
        )
        shown = [-steps.cos()[chosen].permute(0, 3, 1, 2) for chosen in (classes, self._classes(images))]
        return sheet_of([images, *shown])

    def validate(self) -> dict[str, float]:
        """Intersection over union for each part that the faces show."""
        batch = self._batches.held_out(_VALIDATION_FACES)
        found = torch.cat([self._classes(images) for images in batch.images.chunk(10)])
        figures = {"accuracy": float((found == batch.masks).float().mean())}
        for part in Part:
            ours, theirs = found == part, batch.masks == part
            if theirs.any():
                figures[f"iou_{part.name.lower()}"] = float((ours & theirs).sum() / (ours | theirs).sum())
        return figures

    def exports(self, run_name: str) -> dict[str, Export]:
        return {
            "parser": Export(
                self._parser, {"image": self._batches.held_out(1).images.contiguous()}, ("parts",)
            )
        }

    def _classes(self, images: Tensor) -> Tensor:
        classes: Tensor = self._parser.eval()(images).argmax(dim=1)
        return classes
