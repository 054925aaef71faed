"""The inpainter and the discriminator as editing runs them."""

import torch
from torch import Tensor, nn

from hiedit.training.mouth.examples import Mouths
from hiedit.training.mouth.networks import CODE_SIZE, Discriminator, Encoder, Inpainter
from hiedit.training.trainer import Export

_CLARITY = 0.85


def _labels(smiling: Tensor) -> Tensor:
    return torch.cat([smiling, torch.full_like(smiling, _CLARITY)], dim=1)


class _Painter(nn.Module):
    teeth: Tensor

    def __init__(self, inpainter: Inpainter, code: Tensor) -> None:
        super().__init__()
        self.inpainter = inpainter
        self.register_buffer("teeth", code)

    def forward(self, image: Tensor, mask: Tensor, kept: Tensor, smiling: Tensor) -> Tensor:
        painted: Tensor = self.inpainter(image, mask, kept, _labels(smiling), self.teeth)
        return painted


class _Judge(nn.Module):
    def __init__(self, discriminator: Discriminator) -> None:
        super().__init__()
        self.discriminator = discriminator

    def forward(self, image: Tensor, mask: Tensor, smiling: Tensor) -> Tensor:
        score: Tensor = self.discriminator(image, mask, _labels(smiling))[0].mean(dim=1)
        return score


def shipped_networks(
    inpainter: Inpainter, encoder: Encoder, discriminator: Discriminator, mouths: Mouths
) -> dict[str, Export]:
    one = mouths.at(mouths.batches.validation_rows[:1])
    image, smiling = one.real.contiguous(), one.labels[:, :1]
    return {
        "mouth_inpainter": Export(
            _Painter(inpainter, torch.zeros(1, CODE_SIZE)),
            {"image": image, "mask": one.mask, "kept": one.kept, "smiling": smiling},
            ("painted",),
        ),
        "mouth_discriminator": Export(
            _Judge(discriminator), {"image": image, "mask": one.mask, "smiling": smiling}, ("score",)
        ),
    }
