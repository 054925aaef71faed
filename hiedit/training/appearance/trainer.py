"""Trains the classifier, freezes it, and then trains the generator against it and the critics."""

import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from hiedit.errors import UsageError
from hiedit.imaging.geometry import Pixels
from hiedit.stages.appearance.prediction import KIND
from hiedit.stages.appearance.regions import colours_face
from hiedit.training.appearance import losses
from hiedit.training.appearance.crops import Crops, HairMasks, crops_of
from hiedit.training.appearance.generator import SKIPS, Generator, Offered
from hiedit.training.appearance.judges import Classifier, Critics, PublishedClassifier
from hiedit.training.appearance.prototypes import by_sign
from hiedit.training.appearance.recipes import gained
from hiedit.training.appearance.settings import MEANINGS, AppearanceSettings
from hiedit.training.appearance.tasks import Task, Tasks
from hiedit.training.augment import jittered_positions, relit, uniform
from hiedit.training.batches import Batch, Batches
from hiedit.training.borrowing import borrow
from hiedit.training.faces import Faces
from hiedit.training.labels import Labels
from hiedit.training.pretrained import load_published
from hiedit.training.sheets import sheet_of
from hiedit.training.trainer import Export, Terms, Trainer, cosine_decay, follow, paced, update
from hiedit.training.warping import sample

_CLASSIFIER_RATE, _PUBLISHED_RATE = 3e-3, 1e-3
_CLASSIFIER_BATCHES = 4
_COPYING_RATE = 3e-3
_TEMPLATE_PACE = 10


class AppearanceTrainer(Trainer):
    def __init__(self, settings: AppearanceSettings, faces: Faces, device: torch.device) -> None:
        if not 0 <= settings.classifier_share < 1:
            raise UsageError("classifier_share must be at least 0 and below 1")
        if settings.skips not in SKIPS:
            raise UsageError(f"skips must be one of {', '.join(SKIPS)}")
        self.settings, self.names = settings, faces.names
        self.offered = [name for name in self.names if name not in settings.withheld.split(",")]
        if not self.offered:
            raise UsageError("every label is withheld; add `--set withheld=` to export them all")
        self.batches = Batches(faces, device)
        self._labels, self._hair = Labels(self.batches, self.names), HairMasks()
        count = len(self.names)
        self.generator = Generator(self.names, settings).to(device)
        if not settings.paints:
            self.generator.shades.measure(self.batches, self.names, self._hair)
        self.average = copy.deepcopy(self.generator).requires_grad_(False).eval()
        self.classifier = (
            PublishedClassifier(count) if settings.pretrained else Classifier(count, settings.width)
        )
        self.critics = Critics(count, settings.width)
        trained = {"generator": self.generator, "classifier": self.classifier, "critics": self.critics}
        self.networks = nn.ModuleDict({**trained, "average": self.average}).to(device)
        self.optimizers = {
            name: torch.optim.Adam(
                paced(network, "prototypes.", _TEMPLATE_PACE),
                betas=(0.9 if name == "classifier" else 0.5, 0.99),
                fused=True,
            )
            for name, network in trained.items()
        }

    def step(self, number: int, progress: float) -> Terms:
        settings = self.settings
        share = 0 if settings.classifier_from else settings.classifier_share
        if number == 0 and settings.classifier_from:
            borrow(self.classifier, "classifier", Path(settings.classifier_from), self.names)
        elif number == 0 and isinstance(self.classifier, PublishedClassifier):
            load_published(self.classifier.resnet, settings.pretrained)
        if progress < share:
            return self._teach_classifier(cosine_decay(progress / share))
        self.classifier.eval().requires_grad_(False)
        if not settings.paints and not self.generator.prototypes.points.any():
            self.generator.prototypes.fit(self.batches)
        copying = share + (1 - share) * settings.copying_share
        if progress < copying:
            return self._teach_copying(cosine_decay((progress - share) / (copying - share)))
        pace = cosine_decay((progress - copying) / (1 - copying))
        task = self._tasks.draw(settings.batch)
        crops, exposure = self._crops(task.source, task.dyes), _exposure(task.source.images)
        images, real = (
            (plain.contiguous() + 1) * exposure - 1 for plain in (crops.images, task.example.images)
        )
        terms, edited = self._generator_terms(task, replace(crops, images=images))
        update(
            self.optimizers["generator"], torch.stack([*terms.values()]).sum(), settings.generator_rate * pace
        )
        follow(self.average, self.generator, 0.1 if progress < (1 + copying) / 2 else 0.01)
        scores = self.critics(torch.cat([real, edited.detach()]), task.goals.repeat(2))
        image, detail = (losses.hinge(*score.chunk(2)) for score in scores)
        update(self.optimizers["critics"], image + detail, settings.critic_rate * pace)
        return terms | {"image_critic": image, "detail_critic": detail}

    def _teach_classifier(self, pace: float) -> Terms:
        batch = self._labels.batch(self.settings.batch * _CLASSIFIER_BATCHES)
        logits, _ = self.classifier.train()(_disturbed(batch.images.contiguous()))
        loss = self._labels.loss(logits, batch.labels)
        rate = _PUBLISHED_RATE if self.settings.pretrained else _CLASSIFIER_RATE
        update(self.optimizers["classifier"], loss, rate * pace)
        return {"classifier": loss}

    def _teach_copying(self, pace: float) -> Terms:
        task = self._tasks.draw(self.settings.batch)
        crops = self._crops(task.source, task.dyes)
        change = task.change * uniform(crops.images, 0, 2)[..., 0, 0]
        loss = functional.l1_loss(self.generator.edited(crops, change), crops.images)
        update(self.optimizers["generator"], loss, _COPYING_RATE * pace)
        follow(self.average, self.generator, 1)
        return {"copying": loss}

    def _classify(self, batch: Batch) -> Tensor:
        logits: Tensor = self.classifier.eval()(batch.images)[0]
        return logits

    def _crops(self, batch: Batch, dyes: Tensor | None = None) -> Crops:
        """A generator that paints finds the hair for itself."""
        if self.settings.paints:
            return crops_of(batch, torch.zeros_like(batch.images[:, :1]))
        return crops_of(batch, self._hair(batch.images, dyes))

    @cached_property
    def _tasks(self) -> Tasks:
        """Made once the classifier is frozen, as it gives the pseudo-labels (section 3.5)."""
        labels = self.batches.labels.clone()
        rows = self.batches.training_rows
        gaps = rows[labels[rows].isnan().any(dim=1)]
        if len(gaps) == len(rows) and not self.settings.pseudo_labels:
            raise UsageError("without pseudo-labels, some faces must have every label")
        if len(gaps) and self.settings.pseudo_labels:
            labels[gaps] = self._labels.completed(self._classify, gaps).round()
        shares = [
            (self.settings.focus if colours_face(name) else self.settings.focus**0.5)
            if name in self.offered
            else 1
            for name in self.names
        ]
        return Tasks(self.batches, labels, self.names, shares)

    def _generator_terms(self, task: Task, crops: Crops) -> tuple[Terms, Tensor]:
        settings, images, generator = self.settings, crops.images, self.generator
        recipe = generator(crops, task.change)
        edited = gained(images, generator.gain(crops, recipe, task.change))
        # The cycle and the other strength are the dearest terms, so a part of the batch stands for all.
        few = slice(max(len(images) // (3 if settings.paints else 6), 1))
        alpha, change = uniform(images[few], 0, 2), task.change[few]
        if settings.paints:
            scaled = generator.edited(crops[few], change * alpha[..., 0, 0])
        else:
            scaled = gained(images[few], generator.gain(crops[few], recipe[few] * alpha, change))
        returned = generator.edited(replace(crops[few], images=edited[few]), task.way_back[few])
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
        if settings.restraint:
            held_back = losses.restraint(recipe, crops.regions[:, :2] * ~task.dyes[:, None, None, None])
            terms |= {name: settings.restraint * term for name, term in held_back.items()}
        if templates := generator.prototypes.templates:
            terms["oddness"] = settings.oddness * templates.oddness(by_sign(task.change))
        return terms, edited

    def sheet(self) -> Pixels:
        """For each face, a row that adds each attribute and a row that takes it away."""
        crops = self._crops(self.batches.at(self.batches.held_out_rows(8).repeat_interleave(2)))
        signs = crops.images.new_tensor([[1.0], [-1.0]]).repeat(len(crops.images) // 2, 1)
        changes = torch.eye(len(self.names), device=signs.device)
        return sheet_of([crops.images, *(self.average.edited(crops, signs * one) for one in changes)])

    def validate(self) -> dict[str, float]:
        """Flip rates here are by the classifier that guides training, so they flatter it."""
        rows = self.batches.held_out_rows(4 * self.settings.batch)
        crops, labels = (
            self._crops(self.batches.at(rows)),
            self._labels.completed(self._classify, rows).round(),
        )
        figures, cycles = {}, []
        for name in self.offered:
            change, column = torch.zeros_like(labels), self.names.index(name)
            change[:, column] = 1 - 2 * labels[:, column]
            edited = self.average.edited(crops, change)
            figures[f"flip_{name}"] = ((self.classifier(edited)[0] * change).sum(dim=1) > 0).float().mean()
            returned = self.average.edited(replace(crops, images=edited), -change)
            cycles.append(functional.l1_loss(returned, crops.images) / 2)
        unchanged = self.average.edited(crops, torch.zeros_like(labels))
        again = self.average.edited(replace(crops, images=unchanged), torch.zeros_like(labels))
        figures["cycle_error"] = torch.stack(cycles).mean()
        figures["self_reconstruction_error"] = functional.l1_loss(again, unchanged) / 2
        return {name: float(value) for name, value in figures.items()}

    def exports(self, run_name: str) -> dict[str, Export]:
        crops = self._crops(self.batches.held_out(1))
        columns = torch.eye(len(self.names))[[self.names.index(name) for name in self.offered]]
        inputs = {"image": crops.images, "regions": crops.regions, "landmarks": crops.points}
        inputs["change"] = torch.eye(len(self.offered))[:1]
        if not self.settings.paints:
            inputs["hair"] = crops.hair
        edits = {name: MEANINGS.get(name, f"More {name.replace('_', ' ')}") for name in self.offered}
        return {KIND: Export(Offered(self.average, columns), inputs, ("recipe",), edits, KIND)}


def _exposure(like: Tensor) -> Tensor:
    """Half of the faces are dimmed, as real light is seldom that of a red carpet."""
    return uniform(like, 0.6, 1.4).clamp(max=1) * uniform(like, 0.95, 1, channels=3)


def _disturbed(images: Tensor) -> Tensor:
    """Other framing and light, so that no faint pattern can sway the classifier. Colours mostly stay."""
    moved = sample(images, jittered_positions(images))
    return torch.lerp(moved, relit(moved), uniform(images, 0, 0.8))
