"""The warp network of "The GAN that Warped"."""

from hiedit.training.prepare import prepare_labelled
from hiedit.training.trainer import Kind
from hiedit.training.warp.edits import default_labels
from hiedit.training.warp.presets import PRESETS
from hiedit.training.warp.trainer import WarpTrainer

KIND = Kind(prepare_labelled, PRESETS, WarpTrainer, default_labels)
