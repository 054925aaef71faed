"""Training scenes: faces with props, other skin, other backgrounds, other framing and other light."""

import torch
from torch import Tensor
from torch.nn import functional

from hiedit.face.parts import MOST_WIDENING, Part
from hiedit.training.augment import relit, uniform
from hiedit.training.batches import Batch
from hiedit.training.parser.props import Scene, draw_glasses, draw_hands, draw_masks, draw_patches
from hiedit.training.parser.textures import chance, noise, pattern, softened, turned
from hiedit.training.warping import sample


def varied(batch: Batch) -> tuple[Tensor, Tensor]:
    """Images from −1 to 1, and n × side × side classes."""
    scene = Scene((batch.images.contiguous() + 1) / 2, batch.masks[:, None].clone(), batch.points)
    count = len(batch.images)

    def share(start: float, stop: float) -> Scene:
        # The rows are in random order, so a slice is a random choice that costs no work on the others.
        first = int(start * count)
        return scene[first : max(int(stop * count), first + 1)]

    _darken_skin(scene)
    draw_glasses(share(0.24, 0.42))
    draw_hands(share(0, 0.28))
    draw_masks(share(0.39, 0.48))
    draw_patches(share(0.48, 0.58))
    scene = _reframed(scene)
    _replace_background(scene[::3])
    _blur(scene[1::5])
    return relit(_oddly_lit(scene.light) * 2 - 1).clamp(-1, 1), scene.classes[:, 0].long()


def _darken_skin(scene: Scene) -> None:
    light, classes = scene.light, scene.classes
    kept = (classes == Part.BACKGROUND) | (classes == Part.CLOTHES) | (classes == Part.HAT)
    kept |= (classes == Part.EYES) | (classes == Part.INNER_MOUTH)
    amount = uniform(light, 0.2, 1) * chance(light, 0.25)
    darker = light ** (1 + amount * 0.7) * (1 - amount * 0.55)
    light.copy_(torch.lerp(darker, light, softened(kept.float())))


def _reframed(scene: Scene) -> Scene:
    light = scene.light
    middle = (light.shape[-1] - 1) / 2
    widen = uniform(light, 0.88, 1.12) * (1 + chance(light, 0.25) * uniform(light, 0, MOST_WIDENING - 1))
    x, y = (middle + uniform(light, -12, 12) for _ in range(2))
    across, down = turned(light, x, y, uniform(light, -0.15, 0.15))
    across = across * uniform(light, -1.08, -0.92) * uniform(light, -1, 1).sign()
    positions = torch.cat([across, down], dim=1) * widen + middle
    # Past the picture's foot its last row goes on, as a body would. Above and beside the head there is none.
    beyond = (positions - middle).abs().amax(dim=1, keepdim=True) > middle + uniform(light, 0, 30)
    beyond &= positions[:, 1:] < uniform(light, 150, 220)
    classes = sample(scene.classes.float(), positions, "nearest").masked_fill(beyond, Part.BACKGROUND)
    return Scene(torch.where(beyond, pattern(light), sample(light, positions)), classes, scene.points)


def _replace_background(scene: Scene) -> None:
    behind = softened((scene.classes == Part.BACKGROUND).float())
    scene.light.copy_(torch.lerp(scene.light, pattern(scene.light), behind))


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
