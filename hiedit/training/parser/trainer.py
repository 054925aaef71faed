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
from hiedit.training.mobilenet import IMAGENET_WEIGHTS
from hiedit.training.parser.network import HairParser, Parser
from hiedit.training.parser.scenes import UNKNOWN, varied
from hiedit.training.pretrained import load_published
from hiedit.training.sheets import sheet_of
from hiedit.training.trainer import (
    Export,
    Settings,
    Terms,
    Trainer,
    channels_last,
    cosine_decay,
    mixed_precision,
    paced,
    update,
)

_SMALL_PARTS = dict.fromkeys((Part.GLASSES, Part.EYES, Part.BROWS, Part.INNER_MOUTH, Part.LIPS), 2.5)
_HEAD_PARTS = {Part.HAIR: 1.2, Part.HAT: 1.5, Part.EARS: 1.5} | _SMALL_PARTS
_TRUNK_PACE = 0.15
_DARK_SKIN = 0.42
_VALIDATION_FACES = 250


@dataclass(frozen=True)
class ParserSettings(Settings):
    steps: int = 6500
    batch: int = 8
    rate: float = 5e-3
    pretrained: str = ""
    """The weights that the hair parser starts from, or nothing for the plain parser."""


PRESETS = {
    "cpu": ParserSettings(),
    "hair": ParserSettings(steps=4000, batch=12, rate=4e-3, pretrained=IMAGENET_WEIGHTS),
}


class ParserTrainer(Trainer):
    def __init__(self, settings: ParserSettings, faces: Faces, device: torch.device) -> None:
        if faces.masks.shape[1:] != (VIEW_SIZE, VIEW_SIZE):
            raise InputError("this data has no masks: prepare it with --network parser")
        self._settings, self._device = settings, device
        self._batches = Batches(faces.labelled(["glasses", "skin_lightness"]), device)
        glasses, lightness = self._batches.labels[self._batches.training_rows].nan_to_num().T
        hats = torch.from_numpy((faces.masks == Part.HAT).mean(axis=(1, 2)) > 0.02).to(device)
        self._draw_weights = (
            1 + 3 * (glasses + hats[self._batches.training_rows]) + 2 * (lightness < _DARK_SKIN)
        )
        favoured = _HEAD_PARTS if settings.pretrained else _SMALL_PARTS
        self._class_weights = torch.tensor([favoured.get(part, 1.0) for part in Part] + [0.0], device=device)
        self._parser = HairParser() if settings.pretrained else Parser()
        self._parser.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.networks = nn.ModuleDict({"parser": self._parser})
        groups = paced(self._parser, "trunk.", _TRUNK_PACE)
        self.optimizers = {"parser": torch.optim.AdamW(groups, weight_decay=0.05, fused=True)}

    def step(self, number: int, progress: float) -> Terms:
        if number == 0 and isinstance(self._parser, HairParser):
            load_published(self._parser.trunk, self._settings.pretrained)
        images, classes = varied(self._batches.random(self._settings.batch, self._draw_weights))
        self._parser.train()
        with mixed_precision(self._device):
            logits = self._parser.logits(channels_last(images))
        # Each output answers for four pixels.
        fours = functional.pixel_unshuffle(classes[:, None], 2)
        loss = -(logits.log_softmax(dim=1).gather(1, fours % UNKNOWN) * self._class_weights[fours]).mean()
        update(self.optimizers["parser"], loss, self._settings.rate * cosine_decay(progress))
        return {"cross_entropy": loss}

    def sheet(self) -> Pixels:
        images, classes = varied(self._batches.held_out(12))
        steps = torch.arange(UNKNOWN + 1, device=self._device)[:, None] * torch.tensor(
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
        inputs = {"image": self._batches.held_out(1).images.contiguous()}
        return {
            "hair_parser" if self._settings.pretrained else "parser": Export(self._parser, inputs, ("parts",))
        }

    def _classes(self, images: Tensor) -> Tensor:
        classes: Tensor = self._parser.eval()(images).argmax(dim=1)
        return classes
