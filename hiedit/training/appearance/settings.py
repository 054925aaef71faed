"""The paper's attributes, and the sizes and loss weights that it leaves open."""

from dataclasses import dataclass, replace

from hiedit.training.resnet import IMAGENET_WEIGHTS
from hiedit.training.trainer import Settings

MEANINGS = {
    "black_hair": "Black hair; negative lightens",
    "blond_hair": "Blond hair; negative darkens",
    "brown_hair": "Brown hair; negative takes the brown out",
    "gray_hair": "Gray hair; negative darkens and brings colour back",
    "eyeglasses": "Glasses; negative takes them off",
    "heavy_makeup": "Lipstick, eye make-up and blush; negative tones them down",
    "male": "A more masculine look; negative is more feminine",
    "mustache": "A moustache; negative fades it",
    "no_beard": "Less beard; negative adds one",
    "young": "Younger skin and hair; negative ages them",
    "mouth_slightly_open": "Parted lips; negative closes them",
    "smiling": "A smile; negative takes it away",
    "arched_eyebrows": "Arched eyebrows; negative flattens them",
}


@dataclass(frozen=True)
class AppearanceSettings(Settings):
    steps: int = 3840
    batch: int = 12
    width: int = 8
    """Channels of the generator's first layer. The other networks scale with it."""
    blocks: int = 3
    paints: bool = False
    """The generator draws the whole picture, as in the paper, and not a bounded colour transform."""
    skips: str = "wavelet"
    """What skips the bottleneck: `wavelet` for the high frequencies, `plain` for all, or `none`."""
    templates: bool = False
    """Each edit of the face learns a correction to its prototype, which all faces share."""
    varies_shades: bool = False
    """The network fits a hair colour to each face. Otherwise it is the data's usual shade."""
    pretrained: str = ""
    """The weights of a ResNet-18 that the classifier starts from, or nothing for a small one of its own."""
    classifier_from: str = ""
    """Another run, whose trained classifier this one takes."""
    pseudo_labels: bool = True
    """Whether faces that lack labels get the classifier's, or are left out."""
    withheld: str = "eyeglasses,male,mustache,no_beard,mouth_slightly_open,smiling,arched_eyebrows"
    """Labels that are learned but not exported."""
    focus: float = 6.0
    """How much more often an exported edit of the face is practised than any other."""
    classifier_share: float = 0.75
    """The part of the run that trains the classifier, which is frozen from then on."""
    copying_share: float = 0.0
    """The part of the rest in which the generator copies faces, lest it learn to paint negatives."""
    generator_rate: float = 1e-3
    critic_rate: float = 1e-3
    classification: float = 1.0
    margin: float = 2.0
    """How far past the classifier's boundary an edit aims, in logits."""
    regression: float = 0.5
    cycle: float = 4.0
    image_adversarial: float = 0.5
    detail_adversarial: float = 0.25
    other_labels: float = 1.0
    restraint: float = 0.5
    """The weight of the penalties on large, blotchy or rough changes of the skin."""
    oddness: float = 0.06
    """The weight of the penalty on templates that lie far from real faces."""


_PAPER = AppearanceSettings(
    steps=200_000,
    batch=16,
    width=64,
    blocks=6,
    paints=True,
    pretrained=IMAGENET_WEIGHTS,
    withheld="mouth_slightly_open,smiling,arched_eyebrows",
    focus=1.0,
    classifier_share=0.05,
    copying_share=0.01,
    generator_rate=1e-4,
    critic_rate=4e-4,
    margin=0.0,
    regression=1.0,
    cycle=10.0,
    image_adversarial=1.0,
    detail_adversarial=1.0,
    other_labels=0.0,
    restraint=0.0,
)
_SLIM = replace(
    _PAPER,
    steps=1000,
    batch=8,
    width=8,
    blocks=3,
    copying_share=0.5,
    generator_rate=7e-4,
    critic_rate=7e-4,
    cycle=30.0,
)

PRESETS = {
    "cpu": AppearanceSettings(
        steps=2400,
        templates=True,
        varies_shades=True,
        pretrained=IMAGENET_WEIGHTS,
        focus=16.0,
        classifier_share=1 / 3,
        cycle=2.0,
        other_labels=0.5,
        restraint=0.45,
    ),
    "paper": _PAPER,
    # The paper's ablations, at a size that a CPU trains in minutes.
    "slim": _SLIM,
    "plain_skips": replace(_SLIM, skips="plain"),
    "no_wavelet_skips": replace(_SLIM, skips="none"),
    "no_detail_critic": replace(_SLIM, detail_adversarial=0.0),
    "no_regression": replace(_SLIM, regression=0.0),
    "no_pseudo_labels": replace(_SLIM, pseudo_labels=False),
}


def default_labels(offered: tuple[str, ...]) -> tuple[str, ...]:
    """The paper's 13 where the data has them all, and otherwise the data's own."""
    return tuple(MEANINGS) if set(MEANINGS) <= set(offered) else offered
