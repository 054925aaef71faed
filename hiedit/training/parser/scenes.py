"""Training scenes: faces with props, other skin, other backgrounds, other framing and other light."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from hiedit.face.parts import MOST_WIDENING, Part
from hiedit.training.appearance.recipes import weighted_mean
from hiedit.training.augment import relit, uniform
from hiedit.training.batches import Batch
from hiedit.training.parser.props import Scene, draw_glasses, draw_hands, draw_masks, draw_patches
from hiedit.training.parser.textures import chance, colour, noise, pattern, softened, turned
from hiedit.training.warping import sample

UNKNOWN = len(Part)
"""The class of pixels that teach nothing."""

# In the view: the usual row of the chin, and the square that a picture of the data fills.
_CHIN, _PICTURE_MIDDLE, _PICTURE_RADIUS = 178, 108, 98


def varied(batch: Batch) -> tuple[Tensor, Tensor]:
    """Images from −1 to 1, and n × side × side classes."""
    scene = Scene((batch.images.contiguous() + 1) / 2, batch.masks[:, None].clone(), batch.points)
    count = len(batch.images)

    def share(start: float, stop: float) -> Scene:
        # The rows are in random order, so a slice is a random choice that costs no work on the others.
        first = int(start * count)
        return scene[first : max(int(stop * count), first + 1)]

    clutter = _clutter(scene)
    _darken_skin(scene)
    _dye(share(0.6, 0.76))
    _wrap_head(share(0.94, 1), clutter[-1:])
    draw_glasses(share(0.24, 0.42))
    draw_hands(share(0, 0.28))
    draw_masks(share(0.39, 0.48))
    draw_patches(share(0.48, 0.58))
    scene = _reframed(scene, clutter)
    _replace_background(scene[::3], clutter[::3])
    _camouflage(scene[::2])
    _blur(scene[1::5])
    return relit(_oddly_lit(scene.light) * 2 - 1).clamp(-1, 1), scene.classes[:, 0].long()


def _darken_skin(scene: Scene) -> None:
    light, classes = scene.light, scene.classes
    kept = (classes == Part.BACKGROUND) | (classes == Part.CLOTHES) | (classes == Part.HAT)
    kept |= (classes == Part.EYES) | (classes == Part.INNER_MOUTH)
    amount = uniform(light, 0.2, 1) * chance(light, 0.25)
    darker = light ** (1 + amount * 0.7) * (1 - amount * 0.55)
    light.copy_(torch.lerp(darker, light, softened(kept.float())))


def _clutter(scene: Scene) -> Tensor:
    """Backgrounds made of other pictures' rooms, clothes and hats, which have a real photo's grain."""
    classes = scene.classes
    things = (classes == Part.BACKGROUND) | (classes == Part.CLOTHES) | (classes == Part.HAT)
    shown = (softened(things.float(), 5) > 0.99).float()
    clutter = pattern(scene.light)
    side = clutter.shape[-1]
    for turn, shift in enumerate(torch.randint(side, (3, 2)).tolist(), 1):
        light, cover = (
            plane.roll((turn, *shift), (0, 2, 3)).rot90(turn, (2, 3)) for plane in (scene.light, shown)
        )
        clutter = torch.lerp(clutter, light, cover * chance(cover, 0.8))
    return clutter


def _dye(scene: Scene) -> None:
    """Gray, white and bright hair, which the data hardly has."""
    light = scene.light
    tone = light.mean(dim=1, keepdim=True).clamp(min=1e-3) ** uniform(light, 0.35, 1.1)
    dyed = tone * (1 + (uniform(light, -1, 1, channels=3) * uniform(light, 0, 0.8) ** 2))
    light.copy_(torch.lerp(light, dyed.clamp(0, 1), softened((scene.classes == Part.HAIR).float())))


def _wrap_head(scene: Scene, cloth: Tensor) -> None:
    """A turban or a scarf in the place of the hair."""
    light = scene.light
    hair = (scene.classes == Part.HAIR).float()
    wrap = torch.maximum((softened(hair, 9) > 0.3).float(), hair)
    origin = uniform(light, 0, 200)
    across, _ = turned(light, origin, origin, uniform(light, 0, math.pi))
    folds = ((across + 14 * noise(light, 4)) / uniform(light, 9, 30)).remainder(1) ** 0.5
    paint = torch.lerp(colour(light) ** 2, cloth, chance(light, 0.4) * uniform(light, 0, 1))
    shaded = paint * (1 - uniform(light, 0.2, 0.7) * folds) * (1 + 0.15 * noise(light, 6))
    light.copy_(torch.lerp(light, shaded.clamp(0, 1), softened(wrap)))
    scene.classes.masked_fill_(wrap > 0, Part.HAT)


def _camouflage(scene: Scene) -> None:
    """Gives the room, the clothes or the hat about the colour of the hair."""
    light = scene.light
    hair = weighted_mean(light, (scene.classes == Part.HAIR).float()).clamp(min=0.05)
    for part, often in ((Part.BACKGROUND, 0.35), (Part.CLOTHES, 0.5), (Part.HAT, 0.5)):
        region = (scene.classes == part).float()
        gain = (hair * uniform(light, 0.6, 1.6) / (weighted_mean(light, region) + 0.02)).clamp(max=3)
        light.mul_(1 + (gain - 1) * chance(light, often) * softened(region)).clamp_(0, 1)


def _reframed(scene: Scene, clutter: Tensor) -> Scene:
    light = scene.light
    middle = (light.shape[-1] - 1) / 2
    widen = uniform(light, 0.88, 1.12) * (1 + chance(light, 0.4) * uniform(light, 0, MOST_WIDENING - 1))
    x, y = (middle + uniform(light, -12, 12) for _ in range(2))
    across, down = turned(light, x, y, uniform(light, -0.15, 0.15))
    across = across * uniform(light, -1.08, -0.92) * uniform(light, -1, 1).sign()
    positions = torch.cat([across, down], dim=1) * widen + middle
    # Long hair is made by drawing out what lies below the chin.
    positions[:, 1] -= (positions[:, 1] - _CHIN).relu() * uniform(light, 0.2, 0.7)[:, 0]
    classes = sample(scene.classes.float(), positions, "nearest")
    # Past the picture's foot its last row goes on, as a body would. Above and beside the head there is none.
    outside = (positions - _PICTURE_MIDDLE).abs().amax(dim=1, keepdim=True) - _PICTURE_RADIUS
    beside = (positions[:, :1] - middle).abs() > _PICTURE_RADIUS
    beyond = outside > uniform(light, 6, 30)
    beyond &= (positions[:, 1:] < uniform(light, 150, 220)) | (beside & (classes == Part.HAIR))
    # Hair that is smeared past the picture's edge would teach that any smooth dark patch is hair.
    classes = classes.masked_fill((outside > 4) & (classes == Part.HAIR), UNKNOWN)
    classes = classes.masked_fill(beyond, Part.BACKGROUND)
    return Scene(torch.where(beyond, clutter, sample(light, positions)), classes, scene.points)


def _replace_background(scene: Scene, clutter: Tensor) -> None:
    behind = softened((scene.classes == Part.BACKGROUND).float())
    scene.light.copy_(torch.lerp(scene.light, clutter, behind))


def _blur(scene: Scene) -> None:
    """As a small face looks when it is enlarged."""
    small = functional.avg_pool2d(scene.light, 3, ceil_mode=True)
    scene.light.copy_(functional.interpolate(small, scene.light.shape[-2:], mode="bilinear"))


def _oddly_lit(light: Tensor) -> Tensor:
    """Hard shadows and coloured lamps, which must not pass for things in front of the face."""
    shadow = (
        (noise(light, 5) * uniform(light, 1, 4) ** 2).sigmoid() * uniform(light, 0, 0.7) * chance(light, 0.3)
    )
    lamps = 1 + (noise(light, 2, 3) * 0.25).clamp(-0.6, 0.6) * chance(light, 0.25)
    lamps = lamps * uniform(light, 0.95, 1.3)
    return (light * (1 - shadow) * lamps).clamp(1e-4, 1) ** uniform(light, -0.35, 0.35).exp()
