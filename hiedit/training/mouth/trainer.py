"""The inpainter trains as a conditional autoencoder with an adversary, so it settles in few steps."""

import copy
import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from hiedit.imaging.geometry import Pixels
from hiedit.training.faces import Faces
from hiedit.training.mouth.examples import Examples, Mouths, unfilled
from hiedit.training.mouth.networks import CODE_SIZE, Discriminator, Encoder, Inpainter, fine_detail, hole_of
from hiedit.training.mouth.shipped import shipped_networks
from hiedit.training.sheets import sheet_of
from hiedit.training.trainer import (
    Export,
    Settings,
    Terms,
    Trainer,
    cosine_decay,
    follow,
    mixed_precision,
    update,
)

_STEPS_PER_PENALTY = 8
_SHEET_ROWS = 12


@dataclass(frozen=True)
class MouthSettings(Settings):
    steps: int = 8000
    rate: float = 1.5e-3
    discriminator_rate: float = 5e-4
    inside: float = 8.0
    """The weights of the losses start here."""
    outside: float = 20.0
    detail: float = 20.0
    features: float = 2.0
    adversarial: float = 0.2
    penalty: float = 0.5
    code_noise: float = 0.35
    """Limits how much a code can say, so that codes which no real mouth has also give teeth."""
    alone: float = 0.2
    """The share of training without the discriminator. An early adversary is content with stripes."""
    warm_up: float = 0.2
    """The share, after that, over which the adversarial term comes in."""
    focus: float = 1.0
    """How much to favour clear, frontal teeth. A short run learns a few good mouths better than all."""


class MouthTrainer(Trainer):
    def __init__(self, settings: MouthSettings, faces: Faces, device: torch.device) -> None:
        self._settings, self._device, self._mouths = settings, device, Mouths(faces, device, settings.focus)
        self._inpainter, self._encoder, self._discriminator = Inpainter(), Encoder(), Discriminator()
        self._average = copy.deepcopy(self._inpainter).eval().requires_grad_(False)
        self.networks = nn.ModuleDict(
            {
                "inpainter": self._inpainter,
                "encoder": self._encoder,
                "discriminator": self._discriminator,
                "average": self._average,
            }
        ).to(device)
        painters = [*self._inpainter.parameters(), *self._encoder.parameters()]
        self.optimizers = {
            "inpainter": torch.optim.Adam(painters, betas=(0.5, 0.99), fused=True),
            "discriminator": torch.optim.Adam(
                self._discriminator.parameters(), betas=(0.0, 0.99), fused=True
            ),
        }

    def step(self, number: int, progress: float) -> Terms:
        settings, decay = self._settings, cosine_decay(progress)
        # Batch normalisation needs two.
        examples = self._mouths.random(max(settings.batch, 2))
        with mixed_precision(self._device):
            code, described = self._codes(examples)
            painted = self._inpainter(examples.given, examples.mask, examples.kept, examples.labels, code)
        hole = hole_of(examples.mask, examples.kept)
        fake = torch.lerp(examples.real, painted.float(), hole)
        terms = _reconstruction(examples, painted.float(), hole, described)
        judged: Terms = {}
        if progress >= settings.alone:
            share = min((progress - settings.alone) / max(settings.warm_up, 1e-6), 1) ** 2
            opposed, judged = self._contest(examples, fake, described, number % _STEPS_PER_PENALTY == 0)
            terms |= {"features": opposed["features"], "adversarial": share * opposed["adversarial"]}
        painting = torch.stack([getattr(settings, name) * term for name, term in terms.items()]).sum()
        self._update_both(painting, judged, decay)
        follow(self._average, self._inpainter, max(1 / (1 + number / 10), 0.01))
        return terms | judged

    def _contest(
        self, examples: Examples, fake: Tensor, described: Tensor, fully: bool
    ) -> tuple[Terms, Terms]:
        """The inpainter's terms and the discriminator's, whose costly ones come only with `fully`."""
        with mixed_precision(self._device):
            real_score, real_features = self._discriminator(examples.real, examples.mask, examples.labels)
            fake_score, fake_features = self._discriminator(fake, examples.mask, examples.labels)
        opposed = {
            "features": _feature_distance(examples.mask, real_features, fake_features, described),
            "adversarial": functional.softplus(-fake_score).mean(),
        }
        judged = {"judging": functional.softplus(-real_score).mean() + functional.softplus(fake_score).mean()}
        if fully:
            judged["penalty"] = self._settings.penalty * _STEPS_PER_PENALTY * self._penalty(examples)
            judged["unfilled"] = self._ranking(examples, fake_score)
        return opposed, judged

    def _update_both(self, painting: Tensor, judged: Terms, decay: float) -> None:
        """One pass of the discriminator serves both losses, so its gradients are taken before any update."""
        optimizer = self.optimizers["discriminator"]
        optimizer.zero_grad()
        if judged:
            weights = list(self._discriminator.parameters())
            torch.autograd.backward(list(judged.values()), retain_graph=True, inputs=weights)
        update(self.optimizers["inpainter"], painting, self._settings.rate * decay)
        optimizer.param_groups[0]["lr"] = self._settings.discriminator_rate * decay
        optimizer.step()

    def _codes(self, examples: Examples) -> tuple[Tensor, Tensor]:
        """Also which examples get their own code. The rest get a commonplace one, as in editing."""
        own, noise = self._encoder(examples.plain, examples.mask).float(), self._settings.code_noise
        described = (torch.arange(len(own), device=own.device) % 4 != 3).float()
        chance = torch.randn_like(own)
        code = torch.lerp(0.5 * chance, own * math.sqrt(1 - noise**2) + noise * chance, described[:, None])
        return code, described

    def _penalty(self, examples: Examples) -> Tensor:
        real = examples.real.detach().requires_grad_()
        with mixed_precision(self._device):
            score, _ = self._discriminator(real, examples.mask, examples.labels)
        (slope,) = torch.autograd.grad(score.mean(dim=1).sum(), real, create_graph=True)
        return slope.square().sum(dim=(1, 2, 3)).mean() / 2

    def _ranking(self, examples: Examples, fake_score: Tensor) -> Tensor:
        """Editing compares a fill with the unfilled mouth, so the discriminator must know that kind too."""
        with mixed_precision(self._device):
            score, _ = self._discriminator(unfilled(examples), examples.mask, examples.labels)
        return functional.softplus(score - fake_score.detach() + 2).mean()

    def _held_out(self, count: int) -> tuple[Examples, Tensor, Tensor]:
        """Examples, painted from their own codes and from the commonest one."""
        rows = self._mouths.batches.validation_rows
        examples = self._mouths.at(rows[:: max(len(rows) // count, 1)][:count])
        code = self._encoder.eval()(examples.plain, examples.mask)
        self._encoder.train()
        own, common = (
            self._average(examples.given, examples.mask, examples.kept, examples.labels, one)
            for one in (code, code.new_zeros(len(code), CODE_SIZE))
        )
        return examples, examples.real.lerp(own, examples.mask), examples.real.lerp(common, examples.mask)

    def sheet(self) -> Pixels:
        examples, own, common = self._held_out(_SHEET_ROWS)
        return sheet_of([examples.real, unfilled(examples), own, common])

    def validate(self) -> dict[str, float]:
        examples, own, common = self._held_out(128)
        filled, empty = (
            self._discriminator(one, examples.mask, examples.labels)[0].mean(dim=1)
            for one in (common, unfilled(examples))
        )
        return {
            "held_out_error": float((own - examples.real).abs().sum() / 3 / examples.mask.sum()),
            "fill_preferred": float((filled > empty).float().mean()),
        }

    def exports(self, run_name: str) -> dict[str, Export]:
        return shipped_networks(self._average, self._encoder.eval(), self._discriminator, self._mouths)


def _mean_over(values: Tensor, weights: Tensor, chosen: Tensor) -> Tensor:
    """Thin gaps count nearly as much as wide ones."""
    area = weights.mean(dim=(1, 2, 3))
    each = (values * weights).mean(dim=(1, 2, 3)) / (area + 0.03)
    return (each * chosen).sum() / chosen.sum()


def _reconstruction(examples: Examples, painted: Tensor, hole: Tensor, described: Tensor) -> Terms:
    error = (painted - examples.real) * hole
    return {
        "inside": _mean_over(error.abs(), 0.3 * hole + 0.7 * examples.mask * (1 - examples.kept), described),
        "detail": _mean_over(fine_detail(error).abs(), examples.mask, described),
        "outside": ((painted - examples.real) * (1 - hole)).square().mean(),
    }


def _feature_distance(mask: Tensor, real: list[Tensor], fake: list[Tensor], described: Tensor) -> Tensor:
    distances = []
    for ours, theirs in zip(fake[:4], real[:4], strict=True):
        weights = functional.adaptive_avg_pool2d(mask, ours.shape[-1])
        size = _mean_over(theirs.detach().abs().mean(dim=1, keepdim=True), weights, described)
        apart = (ours - theirs.detach()).abs().mean(dim=1, keepdim=True)
        distances.append(_mean_over(apart, weights, described) / (size + 1e-3))
    return torch.stack(distances).mean()
