"""A classifier that scores edits and never guides them."""

from hiedit.training.prepare import prepare_labelled
from hiedit.training.scorer.trainer import ScorerSettings, ScorerTrainer
from hiedit.training.trainer import Kind

KIND = Kind(prepare_labelled, {"cpu": ScorerSettings()}, ScorerTrainer)
