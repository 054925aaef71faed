"""Trains the inpainter by reconstruction first, and then against its discriminator too."""

import copy
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from hiedit.imaging.geometry import Pixels
from hiedit.training.faces import Faces
from hiedit.training.mouth.examples import Examples, Mouths, unfilled
from hiedit.training.mouth.networks import Discriminator, Inpainter, fine_detail, hole_of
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
    steps: int = 3400
    batch: int = 8
    rate: float = 2e-3
    discriminator_rate: float = 5e-4
    inside: float = 6.0
    """The weights of the losses start here."""
    outside: float = 10.0
    detail: float = 20.0
    features: float = 2.0
    adversarial: float = 0.12
    penalty: float = 0.5
    alone: float = 0.37
    """The share of training without the discriminator. An early adversary is content with stripes."""
    warm_up: float = 0.2
    """The share, after that, over which the adversarial term comes in."""
    focus: float = 2.0
    """How much to favour clear, frontal teeth. A short run learns a few good mouths better than all."""


class _Judge(nn.Module):
    """The discriminator as editing runs it: one score."""

    def __init__(self, discriminator: Discriminator) -> None:
        super().__init__()
        self.discriminator = discriminator

    def forward(self, image: Tensor, mask: Tensor, arch: Tensor, labels: Tensor) -> Tensor:
        score: Tensor = self.discriminator(image, mask, arch, labels)[0].mean(dim=1)
        return score


class MouthTrainer(Trainer):
    def __init__(self, settings: MouthSettings, faces: Faces, device: torch.device) -> None:
        self._settings, self._device, self._mouths = settings, device, Mouths(faces, device, settings.focus)
        self._inpainter, self._discriminator = Inpainter(), Discriminator()
        self._average = copy.deepcopy(self._inpainter).eval().requires_grad_(False)
        learners = {"inpainter": self._inpainter, "discriminator": self._discriminator}
        self.networks = nn.ModuleDict(learners | {"average": self._average}).to(device)
        self.optimizers = {
            name: torch.optim.Adam(network.parameters(), betas=(0.5, 0.99), fused=True)
            for name, network in learners.items()
        }

    def step(self, number: int, progress: float) -> Terms:
        settings, examples = self._settings, self._mouths.random(self._settings.batch)
        with mixed_precision(self._device):
            painted = _painted(self._inpainter, examples)
        hole = hole_of(examples.mask, examples.kept)
        terms = _reconstruction(examples, painted, hole)
        judged: Terms = {}
        if progress >= settings.alone:
            share = min((progress - settings.alone) / max(settings.warm_up, 1e-6), 1) ** 2
            fake = examples.real.lerp(painted, hole)
            opposed, judged = self._contest(examples, fake, number % _STEPS_PER_PENALTY == 0)
            terms |= {"features": opposed["features"], "adversarial": share * opposed["adversarial"]}
        painting = torch.stack([getattr(settings, name) * term for name, term in terms.items()]).sum()
        self._update_both(painting, judged, cosine_decay(progress))
        follow(self._average, self._inpainter, max(1 / (1 + number / 10), 0.01))
        return terms | judged

    def _judged(self, images: Tensor, examples: Examples) -> tuple[Tensor, list[Tensor]]:
        with mixed_precision(self._device):
            scores, features = self._discriminator(images, examples.mask, examples.arch, examples.labels)
        return scores, features

    def _contest(self, examples: Examples, fake: Tensor, fully: bool) -> tuple[Terms, Terms]:
        """The inpainter's terms and the discriminator's, whose costly ones come only with `fully`."""
        real = examples.real.detach().requires_grad_(fully)
        real_score, real_features = self._judged(real, examples)
        fake_score, fake_features = self._judged(fake, examples)
        opposed = {
            "features": _feature_distance(examples.mask, real_features, fake_features),
            "adversarial": functional.softplus(-fake_score).mean(),
        }
        judged = {"judging": functional.softplus(-real_score).mean() + functional.softplus(fake_score).mean()}
        if fully:
            (slope,) = torch.autograd.grad(real_score.mean(dim=1).sum(), real, create_graph=True)
            weight = self._settings.penalty * _STEPS_PER_PENALTY / 2
            judged["penalty"] = weight * slope.square().sum(dim=(1, 2, 3)).mean()
            # Editing compares a fill with the unfilled mouth, so the discriminator must know that kind too.
            unfilled_score, _ = self._judged(unfilled(examples), examples)
            judged["unfilled"] = functional.softplus(unfilled_score - fake_score.detach() + 2).mean()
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

    def _held_out(self, count: int) -> tuple[Examples, Tensor]:
        examples = self._mouths.at(self._mouths.batches.held_out_rows(count))
        return examples, examples.real.lerp(_painted(self._average, examples), examples.mask)

    def sheet(self) -> Pixels:
        examples, filled = self._held_out(_SHEET_ROWS)
        return sheet_of([examples.real, unfilled(examples), filled])

    def validate(self) -> dict[str, float]:
        examples, filled = self._held_out(128)
        after, before = (self._judged(one, examples)[0].mean(dim=1) for one in (filled, unfilled(examples)))
        return {
            "held_out_error": float((filled - examples.real).abs().sum() / 3 / examples.mask.sum()),
            "fill_preferred": float((after > before).float().mean()),
        }

    def exports(self, run_name: str) -> dict[str, Export]:
        one, _ = self._held_out(1)
        shown, asked = (
            {"image": one.real.contiguous(), "mask": one.mask},
            {"arch": one.arch, "labels": one.labels},
        )
        return {
            "mouth_inpainter": Export(self._average, shown | {"kept": one.kept} | asked, ("painted",)),
            "mouth_discriminator": Export(_Judge(self._discriminator), shown | asked, ("score",)),
        }


def _painted(inpainter: Inpainter, examples: Examples) -> Tensor:
    painted: Tensor = inpainter(examples.given, examples.mask, examples.kept, examples.arch, examples.labels)
    return painted.float()


def _mean_over(values: Tensor, weights: Tensor) -> Tensor:
    """Thin gaps count nearly as much as wide ones."""
    return ((values * weights).mean(dim=(1, 2, 3)) / (weights.mean(dim=(1, 2, 3)) + 0.03)).mean()


def _reconstruction(examples: Examples, painted: Tensor, hole: Tensor) -> Terms:
    error = painted - examples.real
    return {
        "inside": _mean_over(error.abs(), 0.3 * hole + 0.7 * examples.mask * (1 - examples.kept)),
        "detail": _mean_over(fine_detail(error * hole).abs(), examples.mask),
        "outside": (error * (1 - hole)).square().mean(),
    }


def _feature_distance(mask: Tensor, real: list[Tensor], fake: list[Tensor]) -> Tensor:
    distances = []
    for ours, theirs in zip(fake[:4], real[:4], strict=True):
        weights = functional.adaptive_avg_pool2d(mask, ours.shape[-1])
        size = _mean_over(theirs.detach().abs().mean(dim=1, keepdim=True), weights)
        apart = (ours - theirs.detach()).abs().mean(dim=1, keepdim=True)
        distances.append(_mean_over(apart, weights) / (size + 1e-3))
    return torch.stack(distances).mean()
