"""HifaFace (Gao et al. 2021): edits of colour and texture, learned from labels alone."""

from hiedit.training.appearance.settings import PRESETS, default_labels
from hiedit.training.appearance.trainer import AppearanceTrainer
from hiedit.training.prepare import prepare_labelled
from hiedit.training.trainer import Kind

KIND = Kind(
    prepare_labelled,
    PRESETS,
    AppearanceTrainer,
    default_labels,
)
