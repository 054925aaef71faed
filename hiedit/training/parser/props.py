"""Things drawn in front of a face, since the data has no hands or masks and few glasses."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from hiedit.face import mesh
from hiedit.face.parts import Part
from hiedit.training.augment import uniform
from hiedit.training.parser.textures import chance, colour, noise, pattern, softened, turned


@dataclass(frozen=True)
class Scene:
    light: Tensor
    """n × 3 × side × side, from 0 to 1."""
    classes: Tensor
    """n × 1 × side × side."""
    points: Tensor

    def __getitem__(self, rows: slice) -> "Scene":
        return Scene(self.light[rows], self.classes[rows], self.points[rows])

    def point(self, index: int) -> tuple[Tensor, Tensor]:
        return self.points[:, index, 0, None, None, None], self.points[:, index, 1, None, None, None]

    def cover(self, depth: Tensor, paint: Tensor) -> None:
        """Paints an occluder where `depth`, in pixels from its edge, is above zero. It casts a shadow."""
        shadow = (depth / uniform(depth, 1, 5)).sigmoid().roll(2, dims=2) * uniform(depth, 0, 0.8)
        opacity = (depth / uniform(depth, 1, 2.5) + 0.5).clamp(0, 1)
        self.light.copy_(torch.lerp(self.light * (1 - shadow), paint.clamp(0, 1), opacity))
        self.classes.masked_fill_(depth > 0, Part.OCCLUDER)


def draw_hands(scene: Scene) -> None:
    light = scene.light
    x, y = scene.point(mesh.NOSE_TIP)
    size = uniform(light, 0.85, 1.35)
    # The origin is at the knuckles, and the fingers point along −y, mostly toward the face.
    radians = uniform(light, -1, 1) * uniform(light, 1, math.pi)
    away = uniform(light, 15, 95)
    x, y = (
        x - radians.sin() * away + uniform(light, -30, 30),
        y + radians.cos() * away + uniform(light, -10, 30),
    )
    across, down = turned(light, x, y, radians)
    across, down = across * uniform(light, -1, 1).sign(), down / size
    across = across / size + (down.clamp(max=0) / 60) ** 2 * uniform(light, -16, 16) + noise(light, 9) * 1.2

    order = torch.arange(5, device=light.device).view(1, 5, 1, 1)
    thumb = (order == 4).float()
    lean = (order - 1.5) * uniform(light, -0.03, 0.17) + uniform(light, -0.05, 0.05, 5) + thumb * 0.45
    curled = 1 - 0.75 * chance(light, 0.35) * (uniform(light, 0, 1, 5) < 0.7)
    length = (66 - 6 * (order - 1.8).abs()) * uniform(light, 0.8, 1.1, 5) * curled
    sideways, upward = across - (order - 1.5) * 14.5 + thumb * 14, thumb * 45 - down
    along = (sideways * lean.sin() + upward * lean.cos()).clamp(min=-8).minimum(length)
    distance = torch.hypot(sideways - along * lean.sin(), upward - along * lean.cos())
    depths = uniform(light, 7.6, 8.8) + thumb - along * 0.03 - distance
    fingers, nearest = depths.max(dim=1, keepdim=True)
    along, to_tip = along.gather(1, nearest), (length - along).gather(1, nearest)
    wrist = 31 - 10 * ((down - 62) / 9).sigmoid()
    palm = wrist - torch.hypot(across, (down - 22).clamp(max=0))
    depth = torch.maximum(fingers, palm)

    skin = (scene.classes == Part.SKIN).float()
    tone = (light * skin).sum((2, 3), keepdim=True) / (skin.sum((2, 3), keepdim=True) + 1)
    tone = tone * uniform(light, 0.7, 1.25) * uniform(light, 0.95, 1.05, 3)
    height = softened((torch.maximum(fingers / 7, palm / 14).clamp(0, 1) * math.pi / 2).sin())
    slope = (height.roll(1, 2) - height) * uniform(light, -1, 1) + (height.roll(1, 3) - height) * uniform(
        light, -1, 1
    )
    creases = (along * 0.3).cos().clamp(min=0) ** 6 * (along * 2.2).sin() * (fingers > palm)
    nails = (to_tip < 7) * (fingers - 2.5).clamp(0, 1) * chance(light, 0.6)
    shade = 1 - (1 - height) * uniform(light, 0.1, 0.75) + slope + creases * uniform(light, 0, 0.2)
    shade = (
        shade + noise(light, 6) * 0.13 + noise(light, 28) * 0.04 + noise(light, 112) * uniform(light, 0, 0.04)
    )
    # Skin is redder in its shadows.
    paint = tone * shade.clamp(min=0.05) ** torch.linspace(0.85, 1.2, 3, device=light.device).view(3, 1, 1)
    polish = torch.lerp(tone * 1.2, colour(light), chance(light, 0.25))
    scene.cover(depth * size, torch.lerp(paint, polish, nails))


def draw_masks(scene: Scene) -> None:
    light = scene.light
    (left, _), (right, _) = (scene.point(index) for index in mesh.CHEEKS)
    (nose_x, nose_y), (_, chin_y) = scene.point(mesh.NOSE_TIP), scene.point(mesh.CHIN)
    top = nose_y + uniform(light, -20, -6) + chance(light, 0.15) * 18
    across, down = turned(light, (left + right) / 2, top, uniform(light, -0.06, 0.06))
    half, height = (right - left).abs() / 2 * uniform(light, 0.88, 1.08), chin_y - top + uniform(light, 0, 10)
    from_nose = (across + (left + right) / 2 - nose_x).abs()
    below_top = down - (from_nose / 40).tanh() * uniform(light, 2, 16) + noise(light, 12)
    bowl = torch.hypot(across / half, (down / height - 0.25).clamp(min=0) / 0.75)
    cloth = torch.minimum(below_top, (1 - bowl) * half)
    straps = torch.minimum(
        1 - (below_top + (across.abs() - half) * 0.6).abs(), 7 - (across.abs() - half).abs()
    )
    pleats = ((below_top + noise(light, 6) * 2) / uniform(light, 8, 18)).frac() * uniform(light, -0.1, 0.3)
    blue = torch.linspace(0.6, 0.9, 3, device=light.device).view(3, 1, 1) + uniform(light, -0.1, 0.1, 3)
    paint = torch.lerp(
        torch.lerp(colour(light), blue, chance(light, 0.4)), pattern(light), chance(light, 0.2)
    )
    shade = 1 - pleats - bowl**2 * uniform(light, 0, 0.3) + noise(light, 8) * 0.07
    scene.cover(torch.maximum(cloth, straps), paint * shade)


def draw_patches(scene: Scene) -> None:
    """Cups, cards, microphones and pens, as rounded boxes."""
    light = scene.light
    x, y = scene.point(mesh.NOSE_TIP)
    x, y = x + uniform(light, -55, 55), y + uniform(light, -45, 70)
    across, down = turned(light, x, y, uniform(light, 0, math.pi) * chance(light, 0.75))
    depth = _inside_box(
        across, down, uniform(light, 1.8, 6) ** 2, uniform(light, 14, 60), uniform(light, 0, 1)
    )
    depth = depth + noise(light, 10) * uniform(light, -2, 3).clamp(min=0)
    # The foot of another picture brings real cloth, skin and hair.
    borrowed = light.roll(1, dims=0).roll(-70, dims=2)[..., 112:, :]
    borrowed = torch.cat([borrowed[..., :42, :], borrowed[..., :42, :].flip(2)] * 3, dim=2)[
        ..., : light.shape[2], :
    ]
    paint = torch.lerp(pattern(light), colour(light), chance(light, 0.35))
    scene.cover(depth, torch.lerp(paint, borrowed, chance(light, 0.25)))


def draw_glasses(scene: Scene) -> None:
    light, classes = scene.light, scene.classes
    bare = 1 - (classes == Part.GLASSES).flatten(1).any(dim=1).float().view(-1, 1, 1, 1)
    (left, left_y), (right, right_y) = (scene.point(iris[0]) for iris in mesh.IRISES)
    x = (left + right) / 4 + scene.point(mesh.NOSE_RIDGE[0])[0] / 2
    across, down = turned(
        light, x, (left_y + right_y) / 2 + uniform(light, 0, 5), uniform(light, -0.04, 0.04)
    )
    spacing = (right - left).abs() / 2 * uniform(light, 1, 1.12)
    half_width, half_height = spacing * uniform(light, 0.7, 0.88), uniform(light, 11, 21)
    outward = across.abs() - spacing
    skewed = outward - down * uniform(light, -0.2, 0.1)
    lens = _inside_box(skewed, down, half_width, half_height, uniform(light, 0.3, 1.3).clamp(max=1))
    thickness = uniform(light, 0.85, 2.1) ** 2
    reach = (scene.point(mesh.CHEEKS[1])[0] - scene.point(mesh.CHEEKS[0])[0]).abs() / 2
    bar = torch.minimum(thickness / 2 - (down + half_height * 0.4).abs(), reach + 1 - across.abs())
    frame = torch.maximum(thickness / 2 - (lens - thickness / 2).abs(), torch.minimum(bar, -lens))
    shown = bare * ((classes != Part.HAIR) & (classes != Part.HAT))
    tint = (lens + 0.5).clamp(0, 1) * uniform(light, -0.1, 0.25).clamp(min=0) * shown
    glazed = torch.lerp(light, colour(light), tint * (1 + noise(light, 14)).clamp(0, 3))
    paint = (colour(light) * uniform(light, 0, 1) * (1 + 0.4 * noise(light, 30))).clamp(0, 1)
    light.copy_(torch.lerp(glazed, paint, (frame + 0.5).clamp(0, 1) * shown))
    classes.masked_fill_((((lens > 0) & (classes != Part.EYES)) | (frame > 0)) & (shown > 0), Part.GLASSES)


def _inside_box(x: Tensor, y: Tensor, half_width: Tensor, half_height: Tensor, roundness: Tensor) -> Tensor:
    """Signed distance into a box with round corners."""
    radius = torch.minimum(half_width, half_height) * roundness
    x, y = x.abs() - half_width + radius, y.abs() - half_height + radius
    return radius - torch.hypot(x.clamp(min=0), y.clamp(min=0)) - torch.maximum(x, y).clamp(max=0)
