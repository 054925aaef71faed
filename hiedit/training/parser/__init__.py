"""The face parser: a class for each pixel around a head."""

from hiedit.training.parser.masks import prepare_masks
from hiedit.training.parser.trainer import PRESETS, ParserTrainer
from hiedit.training.trainer import Kind

KIND = Kind(prepare_masks, PRESETS, ParserTrainer)
