"""The paper's attributes, and the sizes and loss weights that it leaves open."""

from dataclasses import dataclass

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
    withheld: str = "eyeglasses,male,mustache,no_beard,mouth_slightly_open,smiling,arched_eyebrows"
    """Labels that are learned but not exported."""
    focus: float = 6.0
    """How much more often an exported edit of the face is practised than any other."""
    classifier_share: float = 0.75
    """The part of the run that trains the classifier, which is frozen from then on."""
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


PRESETS = {
    "cpu": AppearanceSettings(),
    "paper": AppearanceSettings(
        steps=200_000,
        batch=16,
        width=64,
        blocks=6,
        paints=True,
        withheld="mouth_slightly_open,smiling,arched_eyebrows",
        focus=1.0,
        classifier_share=0.05,
        generator_rate=1e-4,
        critic_rate=4e-4,
        margin=0.0,
        regression=1.0,
        cycle=10.0,
        image_adversarial=1.0,
        detail_adversarial=1.0,
        other_labels=0.0,
        restraint=0.0,
    ),
}


def default_labels(offered: tuple[str, ...]) -> tuple[str, ...]:
    """The paper's 13 where the data has them all, and otherwise the data's own."""
    return tuple(MEANINGS) if set(MEANINGS) <= set(offered) else offered
