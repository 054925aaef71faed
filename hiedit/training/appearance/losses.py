"""The terms of the generator's loss (section 3.4), and those that keep a colour transform believable."""

from torch import Tensor
from torch.nn import functional

from hiedit.stages.appearance.recipe import DETAIL, GAIN, LIP_GAIN
from hiedit.training.appearance.recipes import blurred, weighted_mean
from hiedit.training.trainer import Terms

# In logits: how much further a face that already has the attribute must go.
_FURTHER = 1.5


def hinge(real: Tensor, fake: Tensor) -> Tensor:
    return (1 - real).relu().mean() + (1 + fake).relu().mean()


def classification(before: Tensor, after: Tensor, change: Tensor, margin: float) -> Tensor:
    """Equation 4, on logits, with one changed label for each face."""
    start, end = ((logits * change).sum(dim=1) for logits in (before, after))
    return functional.softplus((start + _FURTHER).clamp(min=margin) - end).mean()


def regression(unedited: Tensor, whole: Tensor, scaled: Tensor, alpha: Tensor) -> Tensor:
    """Equation 5, as an absolute value, on the classifier's features at strengths 0, 1 and `alpha`."""
    distance = functional.pairwise_distance
    return (distance(unedited, scaled) - distance(whole, unedited) - (alpha - 1)).abs().mean()


def restraint(recipe: Tensor, regions: Tensor) -> Terms:
    """`regions` are the face and the lips, or nothing where the recipe is for the hair."""
    face, lips = regions.chunk(2, dim=1)
    colour = recipe[:, GAIN] - recipe[:, GAIN].mean(dim=1, keepdim=True)
    shade = recipe[:, GAIN].mean(dim=1, keepdim=True)
    roughness = (shade - blurred(shade, 0.9)).square()
    return {
        "size": 12 * weighted_mean(shade.square(), face).mean(),
        "blotches": 250 * weighted_mean(colour.square(), face).mean(),
        "roughness": 150 * weighted_mean(roughness, face).mean(),
        "texture": 0.4 * weighted_mean(recipe[:, DETAIL].square(), face).mean(),
        "lipstick": 0.7 * weighted_mean(recipe[:, LIP_GAIN].square(), lips).mean(),
    }
