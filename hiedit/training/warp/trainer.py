"""First the guides learn the labels. Then the warp learns to change them, against a critic."""

from copy import deepcopy
from pathlib import Path

import torch
from torch import Tensor, nn

from hiedit.imaging.geometry import Pixels
from hiedit.stages.learned import KIND
from hiedit.training.adversarial import gradient_penalty
from hiedit.training.augment import jittered_positions, relit, uniform
from hiedit.training.batches import Batch, Batches
from hiedit.training.borrowing import borrow
from hiedit.training.faces import Faces
from hiedit.training.labels import Labels, log_odds
from hiedit.training.resnet import PretrainedClassifier
from hiedit.training.sheets import sheet_of
from hiedit.training.trainer import Export, Terms, Trainer, cosine_decay, follow, mixed_precision, update
from hiedit.training.warp.edits import prior_of
from hiedit.training.warp.losses import Measures, field_terms, inverse_consistency, lip_change
from hiedit.training.warp.maps import without_inner_mouth
from hiedit.training.warp.model import WarpModel
from hiedit.training.warp.paper import Critic, PaperGenerator
from hiedit.training.warp.presets import WarpSettings
from hiedit.training.warp.requests import each_change, random_change, unmet
from hiedit.training.warp.slim import Guide, PlainGenerator, SlimGenerator
from hiedit.training.warp.teacher import fit_teacher
from hiedit.training.warping import carry_points, sample, warp

_GUIDE_RATE = 2e-3
_FACE_SIDE = 96


class WarpTrainer(Trainer):
    def __init__(self, settings: WarpSettings, faces: Faces, device: torch.device) -> None:
        self._settings, self._names, self._device = settings, faces.names, device
        self._batches = Batches(faces, device)
        self._labels = Labels(self._batches, faces.names)
        self._measures = Measures(faces.names).to(device)
        self._trust = torch.tensor([float(prior_of(name).trust) for name in faces.names], device=device)
        count = len(faces.names)
        self._generator = self._new_generator()
        self._average = deepcopy(self._generator).eval()
        self._critic = Critic(count, 24, 4) if settings.slim else Critic(count, 64, 6)
        # Guides of different widths share fewer blind spots.
        guides = nn.ModuleList(
            Guide(count, 24 + 8 * n, settings.coarse_guides) for n in range(settings.guides)
        )
        if guides and settings.pretrained:
            guides.append(PretrainedClassifier(count, settings.coarse_guides, _FACE_SIDE))
        self._guides = guides or nn.ModuleList([self._critic])
        self._model = WarpModel(self._guides[0], self._average, self._labels.exclusive, settings.heatmaps)
        self.networks = nn.ModuleDict(
            {"generator": self._generator, "average": self._average, "critic": self._critic, "guides": guides}
        ).to(device)
        self.optimizers = {
            name: torch.optim.Adam(self.networks[name].parameters(), betas=(0.5, 0.999), fused=True)
            for name in ("generator", "critic")
        }
        if guides:
            self.optimizers["guides"] = torch.optim.AdamW(guides.parameters(), weight_decay=0.1, fused=True)

    def _new_generator(self) -> nn.Module:
        if not self._settings.slim:
            return PaperGenerator(len(self._names))
        if not self._settings.priors:
            return PlainGenerator(len(self._names))
        return SlimGenerator(self._names, self._settings.templates)

    def step(self, number: int, progress: float) -> Terms:
        lender = self._settings.guides_from
        share = self._settings.guide_share if self._settings.guides and not lender else 0
        if number == 0 and lender:
            borrow(self._guides, "guides", Path(lender), self._names)
        elif number == 0 and isinstance(self._guides[-1], PretrainedClassifier):
            self._guides[-1].start_from(self._settings.pretrained)
        if progress < share:
            return self._guide_step(progress / share)
        self._guides.eval()
        if isinstance(self._generator, SlimGenerator) and not self._generator.teacher.any():
            rows = self._batches.training_rows
            labels = self._labels.completed(self._classify, rows)
            self._generator.teacher.copy_(fit_teacher(self._batches.points[rows], labels, self._names))
        rate = self._settings.rate * cosine_decay((progress - share) / (1 - share))
        for _ in range(self._settings.critic_steps - 1):
            with torch.no_grad():
                _, real, fake = self._generator_terms()
            self._critic_step(real, fake, rate)
        terms, real, fake = self._generator_terms()
        terms = {name: term for name, term in terms.items() if getattr(self._settings, name)}
        loss = torch.stack([getattr(self._settings, name) * term for name, term in terms.items()]).sum()
        update(self.optimizers["generator"], loss, rate)
        follow(self._average, self._generator, 0.02)
        return terms | self._critic_step(real, fake.detach(), rate)

    def _guide_step(self, progress: float) -> Terms:
        self._guides.train()
        loss = torch.stack([self._label_loss(guide) for guide in self._guides]).mean()
        update(self.optimizers["guides"], loss, _GUIDE_RATE * cosine_decay(progress))
        return {"guides": loss}

    def _label_loss(self, classifier: nn.Module) -> Tensor:
        needs = 1 if isinstance(classifier, PretrainedClassifier) else 2
        batch = self._labels.batch(needs * self._settings.batch)
        masked = without_inner_mouth(batch.images, batch.points)
        seen = relit(sample(masked, jittered_positions(masked), "bicubic"))
        with mixed_precision(self._device):
            return self._labels.loss(classifier(seen), batch.labels)

    def _generator_terms(self) -> tuple[Terms, Tensor, Tensor]:
        """Also gives real and edited faces, resampled alike so that blur does not tell them apart."""
        batch = self._batches.random(self._settings.batch)
        masked, points = without_inner_mouth(batch.images, batch.points), batch.points
        field, own, before, change = self._predict(relit(masked), points, None)
        positions = jittered_positions(masked)
        strength = uniform(masked, 0.6, self._settings.most_strength).clamp(min=1)
        # The critic and the cycle cost as much as all else together, and half a batch is enough for them.
        half = slice((len(masked) + 1) // 2)
        real = sample(masked[half], positions[half], "bicubic")
        fake = sample(masked, positions + strength * sample(field, positions), "bicubic")
        landed = carry_points(field, points)
        terms = self._judged(fake, fake[half], before, change) | {
            "teacher": (own.square().sum(dim=1).mean(dim=(1, 2)) * (change.abs() @ self._trust)).mean(),
            "measures": self._measures(points, landed, change),
            "lips": lip_change(points, landed),
        }
        if self._settings.cycle:
            there = warp(masked[half], field[half].detach())
            back, *_ = self._predict(there, landed[half].detach(), -change[half])
            terms["cycle"] = inverse_consistency(field[half], back).mean()
        return terms | field_terms(field, points), real, fake[half]

    def _judged(self, guided: Tensor, criticised: Tensor, before: Tensor, change: Tensor) -> Terms:
        """What the guides say of some edited faces, and the critic of others."""
        terms, exclusive = {}, self._labels.exclusive
        if self._settings.classification:
            with mixed_precision(self._device):
                after = torch.stack([log_odds(guide(relit(guided)), exclusive) for guide in self._guides])
            terms["classification"] = unmet(before, after, change)
        if self._settings.adversarial:
            with mixed_precision(self._device):
                terms["adversarial"] = -self._critic.realism(criticised).mean()
        return terms

    def _predict(self, masked: Tensor, points: Tensor, change: Tensor | None) -> tuple[Tensor, ...]:
        """The field, its own part, the face's log-odds, and the change, which is random unless given."""
        maps = self._model.maps(masked, points)
        with mixed_precision(self._device):
            with torch.no_grad():
                before = self._model.log_odds(masked)
            change = random_change(before) if change is None else change
            return (*self._generator(maps, points, before.sigmoid(), change), before, change)

    def _critic_step(self, real: Tensor, fake: Tensor, rate: float) -> Terms:
        if self._settings.guides and not self._settings.adversarial:
            return {}
        with mixed_precision(self._device):
            distance = (self._critic.realism(real) - self._critic.realism(fake)).mean()
            penalty = gradient_penalty(self._critic.realism, real, fake)
        loss = self._settings.gradient_penalty * penalty - distance
        if not self._settings.guides:
            loss = loss + self._settings.classification * self._label_loss(self._critic)
        update(self.optimizers["critic"], loss, rate)
        return {"distance": distance, "gradient_penalty": penalty}

    def _classify(self, batch: Batch) -> Tensor:
        logits: Tensor = self._guides.eval()[0](without_inner_mouth(batch.images, batch.points))
        return logits

    def _edited(self, batch: Batch, change: Tensor, strength: float) -> Tensor:
        field, _ = self._model.eval()(batch.images, batch.points, change)
        return warp(batch.images, strength * field, "bicubic")

    def sheet(self) -> Pixels:
        batch = self._batches.held_out(8)
        changes = each_change(batch.labels)
        return sheet_of([batch.images, *(self._edited(batch, change, 1.5) for change in changes)])

    def validate(self) -> dict[str, float]:
        return self._labels.balanced_accuracy(self._classify)

    def exports(self, run_name: str) -> dict[str, Export]:
        batch = self._batches.held_out(1)
        inputs = {
            "image": batch.images.contiguous(),
            "landmarks": batch.points,
            "change": torch.eye(1, len(self._names)),
        }
        edits = {name: prior_of(name).meaning for name in self._names}
        return {f"{run_name}_warp": Export(self._model, inputs, ("field", "labels"), edits, KIND)}
