"""The paper's ablations and baselines as presets, each a few minutes of one CPU core."""

from dataclasses import asdict, replace

from hiedit.training.trainer import Settings
from hiedit.training.warp.landmarks import LandmarkSettings
from hiedit.training.warp.presets import PRESETS
from hiedit.training.warp.stargan import StarGanSettings

# The shipped preset's teacher, spline, regions and own penalties would hide what the paper's terms do.
_PLAIN = replace(
    PRESETS["paper"],
    steps=1150,
    slim=True,
    priors=False,
    guides=1,
    pretrained="",
    guide_share=450 / 1150,
    rate=7e-4,
    critic_steps=1,
)
# With StarGAN's own cycle, at ten times the classification, a short run learns to change nothing.
_STARGAN = StarGanSettings(**asdict(replace(_PLAIN, heatmaps=False, cycle=50.0)))

COMPARISONS: dict[str, Settings] = {
    "plain": _PLAIN,
    "no_adversarial": replace(_PLAIN, adversarial=0.0),
    "no_classification": replace(_PLAIN, classification=0.0),
    "no_cycle": replace(_PLAIN, cycle=0.0),
    "no_smoothness": replace(_PLAIN, smoothness=0.0),
    "no_sparsity": replace(_PLAIN, sparsity=0.0),
    "no_eyes": replace(_PLAIN, eyes=0.0),
    "no_landmarks": replace(_PLAIN, heatmaps=False),
    "classification_8": replace(_PLAIN, classification=8.0),
    "classification_100": replace(_PLAIN, classification=100.0),
    "stargan": _STARGAN,
    "thin_plate": LandmarkSettings(),
}
