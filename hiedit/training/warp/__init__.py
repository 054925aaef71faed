"""The warp network of "The GAN that Warped", and that paper's baselines."""

import torch

from hiedit.training.faces import Faces
from hiedit.training.prepare import prepare_labelled
from hiedit.training.trainer import Kind, Trainer
from hiedit.training.warp.comparisons import COMPARISONS
from hiedit.training.warp.edits import default_labels
from hiedit.training.warp.landmarks import LandmarkSettings, LandmarkTrainer
from hiedit.training.warp.presets import PRESETS, WarpSettings
from hiedit.training.warp.stargan import StarGanSettings, StarGanTrainer
from hiedit.training.warp.trainer import WarpTrainer


def _trainer(settings: WarpSettings | LandmarkSettings, faces: Faces, device: torch.device) -> Trainer:
    if isinstance(settings, LandmarkSettings):
        return LandmarkTrainer(settings, faces, device)
    return (StarGanTrainer if isinstance(settings, StarGanSettings) else WarpTrainer)(settings, faces, device)


KIND = Kind(prepare_labelled, {**PRESETS, **COMPARISONS}, _trainer, default_labels)
