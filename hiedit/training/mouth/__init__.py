"""The mouth inpainter and its discriminator."""

from hiedit.training.mouth.prepare import LABELS, prepare
from hiedit.training.mouth.trainer import MouthSettings, MouthTrainer
from hiedit.training.trainer import Kind

KIND = Kind(prepare, {"cpu": MouthSettings()}, MouthTrainer, lambda offered: LABELS)
