"""Named settings. Fields and their penalties are in pixels of the 128×128 crop."""

from dataclasses import dataclass

from hiedit.training.resnet import IMAGENET_WEIGHTS
from hiedit.training.trainer import Settings


@dataclass(frozen=True)
class WarpSettings(Settings):
    steps: int = 2200
    slim: bool = True
    """Slim networks, or the paper's."""
    priors: bool = True
    """Whether a slim generator has a teacher, a spline and a region for each edit."""
    guides: int = 2
    """Classifiers that steer the warp. With none, the critic learns the labels, as in the paper."""
    pretrained: str = IMAGENET_WEIGHTS
    """The weights that one more guide starts from, or nothing for no such guide."""
    guide_share: float = 1500 / 2200
    """The part of the run in which the guides learn, before the warp does."""
    guides_from: str = ""
    """A run with the same labels, whose guides serve as they are. Every step then goes to the warp."""
    coarse_guides: bool = False
    """For labels that come from small grey faces, such as FER+'s."""
    templates: bool = False
    """A field per label that all faces share. It helps a short run to tell many labels apart."""
    heatmaps: bool = True
    most_strength: float = 2.0
    rate: float = 7e-4
    critic_steps: int = 1

    adversarial: float = 0.3
    gradient_penalty: float = 10.0
    classification: float = 2.5
    cycle: float = 1.0
    sparsity: float = 0.3
    smoothness: float = 20.0
    eyes: float = 1.0

    teacher: float = 0.6
    bending: float = 700.0
    strain: float = 300.0
    folds: float = 300.0
    measures: float = 4.0
    lips: float = 2.5


PRESETS = {
    "cpu": WarpSettings(),
    "paper": WarpSettings(
        steps=200_000,
        batch=16,
        slim=False,
        guides=0,
        guide_share=0.0,
        most_strength=1.0,
        rate=1e-4,
        critic_steps=5,
        adversarial=1.0,
        classification=25.0,
        cycle=10.0,
        sparsity=15.0,
        smoothness=125.0,
        eyes=500.0,
        teacher=0.0,
        bending=0.0,
        strain=0.0,
        folds=0.0,
        measures=0.0,
        lips=0.0,
    ),
}
