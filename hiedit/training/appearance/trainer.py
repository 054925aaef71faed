"""Trains the classifier, freezes it, and then trains the generator against it and the critics."""

import copy
from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hiedit.errors import UsageError
from hiedit.imaging.geometry import Pixels
from hiedit.stages.appearance.regions import colours_face, regions
from hiedit.training.appearance import losses
from hiedit.training.appearance.generator import Generator
from hiedit.training.appearance.judges import Classifier, Critics
from hiedit.training.appearance.recipes import gained, log_gain
from hiedit.training.appearance.settings import MEANINGS, AppearanceSettings
from hiedit.training.appearance.tasks import Task, Tasks
from hiedit.training.augment import uniform
from hiedit.training.batches import Batch, Batches
from hiedit.training.faces import Faces
from hiedit.training.sheets import sheet_of
from hiedit.training.trainer import Export, Terms, Trainer, cosine_decay, follow, update

_CLASSIFIER_RATE = 3e-3
_CLASSIFIER_BATCHES = 4


class AppearanceTrainer(Trainer):
    def __init__(self, settings: AppearanceSettings, faces: Faces, device: torch.device) -> None:
        if not 0 <= settings.classifier_share < 1:
            raise UsageError("classifier_share must be at least 0 and below 1")
        self.settings, self.names = settings, faces.names
        self.offered = [name for name in self.names if name not in settings.withheld.split(",")]
        if not self.offered:
            raise UsageError("every label is withheld; add `--set withheld=` to export them all")
        masks = np.array([regions(mesh[:, :2], faces.crops.shape[1]) for mesh in faces.meshes])
        self.batches = Batches(replace(faces, masks=masks), device)
        self.generator = Generator(self.names, settings)
        self.average = copy.deepcopy(self.generator).requires_grad_(False).eval()
        self.classifier = Classifier(len(self.names), settings.width)
        self.critics = Critics(len(self.names), settings.width)
        trained = {"generator": self.generator, "classifier": self.classifier, "critics": self.critics}
        self.networks = nn.ModuleDict({**trained, "average": self.average}).to(device)
        self.optimizers = {
            name: torch.optim.Adam(
                network.parameters(), betas=(0.9 if name == "classifier" else 0.5, 0.99), fused=True
            )
            for name, network in trained.items()
        }
        labels = self.batches.labels[self.batches.training_rows]
        self._started = False
        self._labelled = labels.isfinite().any(dim=1) + 1e-9
        self._prevalence = labels.nanmean(dim=0).nan_to_num(0.5).clamp(0.02, 0.98)

    def step(self, number: int, progress: float) -> Terms:
        share = self.settings.classifier_share
        if progress < share:
            return self._teach_classifier(cosine_decay(progress / share))
        if not self._started:
            self._start_generator()
        pace = cosine_decay((progress - share) / (1 - share))
        task = self._tasks.draw(self.settings.batch)
        exposure = _exposure(task.source.images)
        images, real = (
            (batch.images.contiguous() + 1) * exposure - 1 for batch in (task.source, task.example)
        )
        terms, edited = self._generator_terms(task, images)
        update(
            self.optimizers["generator"],
            torch.stack([*terms.values()]).sum(),
            self.settings.generator_rate * pace,
        )
        follow(self.average, self.generator, 0.1 if progress < (1 + share) / 2 else 0.01)
        scores = self.critics(torch.cat([real, edited.detach()]), task.goals.repeat(2))
        image, detail = (losses.hinge(*score.chunk(2)) for score in scores)
        update(self.optimizers["critics"], image + detail, self.settings.critic_rate * pace)
        return terms | {"image_critic": image, "detail_critic": detail}

    def _start_generator(self) -> None:
        self.classifier.eval().requires_grad_(False)
        self.generator.prototypes.fit(self.batches)
        self._started = True

    def _teach_classifier(self, pace: float) -> Terms:
        self.classifier.train()
        batch = self.batches.random(self.settings.batch * _CLASSIFIER_BATCHES, self._labelled)
        logits, _ = self.classifier(_disturbed(batch.images.contiguous()))
        labels = batch.labels.nan_to_num()
        balance = (labels / self._prevalence + (1 - labels) / (1 - self._prevalence)) / 2
        loss = functional.binary_cross_entropy_with_logits(logits, labels, balance * batch.labels.isfinite())
        update(self.optimizers["classifier"], loss, _CLASSIFIER_RATE * pace)
        return {"classifier": loss}

    @cached_property
    def _tasks(self) -> Tasks:
        """Made once the classifier is frozen, as it gives the pseudo-labels (section 3.5)."""
        labels = self.batches.labels.clone()
        with torch.no_grad():
            for rows in torch.split(labels.isnan().any(dim=1).nonzero()[:, 0], 256):
                logits, _ = self.classifier(self.batches.at(rows).images)
                # The classifier is class-balanced, so it is told again how rare each label is.
                guesses = (logits + self._prevalence.logit() > 0).float()
                labels[rows] = torch.where(labels[rows].isnan(), guesses, labels[rows])
        favoured = [name in self.offered and colours_face(name) for name in self.names]
        return Tasks(
            self.batches, labels, self.names, [self.settings.focus if one else 1 for one in favoured]
        )

    def _generator_terms(self, task: Task, images: Tensor) -> tuple[Terms, Tensor]:
        settings, masks, points = self.settings, _regions(task.source), task.source.points
        recipe = self.generator(images, masks, points, task.change)
        gain = log_gain(images, masks, recipe)
        edited = gained(images, gain)
        # The cycle and the other strength are the dearest terms, so a part of the batch stands for all.
        few = slice(max(len(images) // 6, 1))
        alpha = uniform(images[few], 0, 2)
        if settings.paints:
            scaled = _edit(
                self.generator, images[few], masks[few], points[few], task.change[few] * alpha[..., 0, 0]
            )
        else:
            scaled = gained(images[few], gain[few] * alpha)
        returned = _edit(self.generator, edited[few], masks[few], points[few], task.way_back[few])
        with torch.no_grad():
            before, unedited = self.classifier(images)
        logits, features = self.classifier(_disturbed(torch.cat([edited, scaled])))
        after, count = logits[: len(images)], len(images)
        others = functional.binary_cross_entropy_with_logits(
            after, before.sigmoid() * (1 - task.replaced), 1 - task.change.abs()
        )
        image_score, detail_score = self.critics(edited, task.goals)
        steadiness = losses.regression(unedited[few], features[few], features[count:], alpha.flatten())
        terms = {
            "classification": settings.classification
            * losses.classification(before, after, task.change, settings.margin),
            "regression": settings.regression * steadiness,
            "cycle": settings.cycle * functional.l1_loss(returned, images[few]),
            "image_adversarial": -settings.image_adversarial * image_score.mean(),
            "detail_adversarial": -settings.detail_adversarial * detail_score.mean(),
            "other_labels": settings.other_labels * others,
        }
        held_back = losses.restraint(recipe, gain, masks)
        return terms | {name: settings.restraint * term for name, term in held_back.items()}, edited

    def sheet(self) -> Pixels:
        """For each face, a row that adds each attribute and a row that takes it away."""
        batch = self.batches.held_out(8)
        images, masks, points = (
            part.repeat_interleave(2, dim=0) for part in (batch.images, _regions(batch), batch.points)
        )
        signs = images.new_tensor([[1.0], [-1.0]]).repeat(len(batch.images), 1)
        changes = torch.eye(len(self.names), device=images.device)
        return sheet_of(
            [images, *(_edit(self.average, images, masks, points, signs * one) for one in changes)]
        )

    def validate(self) -> dict[str, float]:
        """Flip rates here are by the classifier that guides training, so they flatter it."""
        self.classifier.eval()
        batch = self.batches.held_out(2 * self.settings.batch)
        images, masks, points = batch.images, _regions(batch), batch.points
        guessed = (self.classifier(images)[0] > 0).float()
        labels = torch.where(batch.labels.isnan(), guessed, batch.labels.round())
        figures, cycles = {"accuracy": (guessed == labels).float().mean()}, []
        for column, name in enumerate(self.names):
            change = torch.zeros_like(labels)
            change[:, column] = 1 - 2 * labels[:, column]
            edited = _edit(self.average, images, masks, points, change)
            figures[f"flip_{name}"] = ((self.classifier(edited)[0] * change).sum(dim=1) > 0).float().mean()
            cycles.append(functional.l1_loss(_edit(self.average, edited, masks, points, -change), images) / 2)
        unchanged = _edit(self.average, images, masks, points, torch.zeros_like(labels))
        again = _edit(self.average, unchanged, masks, points, torch.zeros_like(labels))
        figures["cycle_error"] = torch.stack(cycles).mean()
        figures["self_reconstruction_error"] = functional.l1_loss(again, unchanged) / 2
        return {name: float(value) for name, value in figures.items()}

    def exports(self, run_name: str) -> dict[str, Export]:
        batch = self.batches.held_out(1)
        columns = torch.eye(len(self.names))[[self.names.index(name) for name in self.offered]]
        inputs = {
            "image": batch.images.contiguous(),
            "regions": _regions(batch),
            "landmarks": batch.points.contiguous(),
            "change": torch.eye(len(self.offered))[:1],
        }
        edits = {name: MEANINGS.get(name, f"More {name.replace('_', ' ')}") for name in self.offered}
        return {
            "appearance": Export(_Offered(self.average, columns), inputs, ("recipe",), edits, "appearance")
        }


class _Offered(nn.Module):
    """The generator with only the exported labels on its axis."""

    columns: Tensor

    def __init__(self, generator: Generator, columns: Tensor) -> None:
        super().__init__()
        self.generator = generator
        self.register_buffer("columns", columns)

    def forward(self, image: Tensor, regions: Tensor, landmarks: Tensor, change: Tensor) -> Tensor:
        recipe: Tensor = self.generator(image, regions, landmarks, change @ self.columns)
        return recipe


def _regions(batch: Batch) -> Tensor:
    return batch.masks.permute(0, 3, 1, 2).contiguous() / 255


def _edit(generator: Generator, images: Tensor, masks: Tensor, points: Tensor, change: Tensor) -> Tensor:
    return gained(images, log_gain(images, masks, generator(images, masks, points, change)))


def _exposure(like: Tensor) -> Tensor:
    """Half of the faces are dimmed, as real light is seldom that of a red carpet."""
    return uniform(like, 0.6, 1.4).clamp(max=1) * uniform(like, 0.95, 1, channels=3)


def _disturbed(images: Tensor) -> Tensor:
    """Shifts and noise, so that no faint pattern can sway the classifier."""
    x, y, mirrored = (*torch.randint(-3, 4, (2,)).tolist(), torch.rand(()) < 0.5)
    moved = (images.flip(3) if mirrored else images).roll((y, x), (2, 3))
    gain = uniform(images, 0.8, 1.1) * uniform(images, 0.96, 1.04, channels=3)
    return (moved + 1) * gain - 1 + torch.randn_like(images[:1]) * uniform(images, 0, 0.08)
