"""Open mouths on the training device, made to look like the ones that editing brings."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hiedit.face import mesh
from hiedit.stages.mouth.arch import measured_arch
from hiedit.stages.mouth.crop import SIZE, mask_between
from hiedit.training.augment import uniform
from hiedit.training.batches import Batches
from hiedit.training.faces import Faces

_SHARE_WITH_OWN_TEETH = 0.25
_TURNED = 0.15
"""How far the middle of the lips lies from the middle of the mouth, in half widths."""
_HEIGHT_BANDS = (12.0, 20.0, 30.0, 40.0, 52.0)


@dataclass(frozen=True)
class Examples:
    real: Tensor
    given: Tensor
    """`real`, with lips such as a closed mouth has."""
    mask: Tensor
    kept: Tensor
    arch: Tensor
    labels: Tensor


class Mouths:
    def __init__(self, faces: Faces, device: torch.device, focus: float) -> None:
        self.batches = Batches(faces, device)
        upper, lower = (faces.meshes[:, lip, :2] for lip in (mesh.UPPER_LIP_INNER, mesh.LOWER_LIP_INNER))
        masks = np.array([mask_between(*lips) for lips in zip(upper, lower, strict=True)])
        self.masks = torch.from_numpy(masks)[:, None].to(device)
        heights = self.masks.sum(dim=2).amax(dim=(1, 2))
        arches = [
            measured_arch(crop / np.float32(255), mask) for crop, mask in zip(faces.crops, masks, strict=True)
        ]
        self.arches = torch.from_numpy(np.array([arch.rows() for arch in arches])).to(device)
        strengths = torch.tensor([(arch.line_strength, arch.edge_strength) for arch in arches], device=device)
        ranks = strengths.argsort(dim=0).argsort(dim=0) / len(masks)
        self.labels = torch.cat([self.batches.labels[:, :1].nan_to_num(0.5), ranks], dim=1)
        # Thin gaps and dropped jaws are rare in portraits, but editing asks for them.
        bands = torch.bucketize(heights, torch.tensor(_HEIGHT_BANDS, device=device))
        left, right = (self.batches.points[:, corner, 0] - (SIZE - 1) / 2 for corner in mesh.MOUTH_CORNERS)
        frontal = 1 / (1 + ((left + right) / (right - left) / _TURNED) ** 2)
        weights = (
            bands.bincount()[bands] ** -0.4
            * ((0.1 + ranks[:, 0]) * (0.6 + ranks[:, 1]) * (0.5 + frontal)) ** focus
        )
        self._weights = weights[self.batches.training_rows]

    def at(self, rows: Tensor) -> Examples:
        image, mask = self.batches.at(rows).images, self.masks[rows]
        return Examples(image, image, mask, torch.zeros_like(mask), self.arches[rows], self.labels[rows])

    def random(self, size: int) -> Examples:
        rows = self.batches.training_rows[torch.multinomial(self._weights, size, replacement=True)]
        both = torch.cat([self.batches.at(rows).images, self.masks[rows]], dim=1)
        mirrored, arch = uniform(both, 0, 1) < 0.5, self.arches[rows]
        plain, mask = torch.split(torch.where(mirrored, both.flip(3), both), [3, 1], dim=1)
        arch = torch.where(mirrored[..., 0], torch.cat([-arch[:, :1], arch[:, 1:]], dim=1).flip(2), arch)
        real, kept = _in_another_light(plain), _own_teeth(mask)
        given = torch.lerp(_with_closed_lips(real, mask), real, kept)
        return Examples(real, given, mask, kept, arch, self.labels[rows])


def unfilled(examples: Examples) -> Tensor:
    """What a warp alone leaves: the colour of the lips' edge, drawn out across the gap."""
    rim = functional.max_pool2d(examples.mask, (9, 1), 1, (4, 0)) - examples.mask
    colour = ((examples.real + 1) * rim).sum(dim=2, keepdim=True) / (rim.sum(dim=2, keepdim=True) + 1e-3)
    streaks = colour * uniform(colour, 0.1, 1) - 1
    return examples.real + (streaks - examples.real) * examples.mask * (1 - examples.kept)


def _in_another_light(images: Tensor) -> Tensor:
    grey = images.mean(dim=1, keepdim=True)
    light = (grey + (images - grey) * uniform(images, -0.4, 3).clamp(0, 1) + 1).clamp(min=0) / 2
    light = light ** uniform(images, 0.85, 1.25) * uniform(images, 0.45, 1.4).clamp(max=1)
    cast = 1 + uniform(images, -0.14, 0.14, channels=3) * uniform(images, -0.5, 1).clamp(min=0)
    return (light * cast + uniform(images, -0.1, 0.08).clamp(min=0)).clamp(max=1) * 2 - 1


def _with_closed_lips(images: Tensor, mask: Tensor) -> Tensor:
    """Closed lips darken toward their seam, and photos come softer and noisier than the data."""
    near = functional.avg_pool2d(functional.max_pool2d(mask, (15, 1), 1, (7, 0)), (11, 1), 1, (5, 0))
    shaded = (images + 1) * (1 - near * uniform(images, -0.15, 0.35).clamp(min=0)) - 1
    soft = functional.avg_pool2d(shaded, 3, 1, 1, count_include_pad=False)
    noise = torch.randn_like(mask) * uniform(images, -0.03, 0.05).clamp(min=0)
    return torch.lerp(shaded, soft, uniform(images, -0.3, 1)) + noise


def _own_teeth(mask: Tensor) -> Tensor:
    """For some mouths, a band under the upper lip and one over the lower, as if they had been less open."""
    depth, height = mask.cumsum(dim=2), mask.sum(dim=2, keepdim=True)
    above = (height * uniform(mask, 0.1, 0.65) - depth + 1).clamp(0, 1)
    below = (depth - height * uniform(mask, 0.75, 1.3)).clamp(0, 1)
    return mask * (above + below).clamp(max=1) * (uniform(mask, 0, 1) < _SHARE_WITH_OWN_TEETH)
