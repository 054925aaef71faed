"""HifaFace (Gao et al. 2021): edits of colour and texture, learned from labels alone."""

from hiedit.training.appearance.settings import PRESETS, default_labels
from hiedit.training.appearance.trainer import AppearanceTrainer
from hiedit.training.datasets import read_dataset
from hiedit.training.prepare import Framing, prepare
from hiedit.training.trainer import Kind

KIND = Kind(
    lambda folder, track: prepare(read_dataset(folder), track, Framing()),
    PRESETS,
    AppearanceTrainer,
    default_labels,
)
