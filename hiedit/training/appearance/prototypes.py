"""What each label does to the average face. The generator starts from this, and is held near it.

Left to a small classifier and small critics, it draws stripes and blotches that only they find convincing.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from hiedit.face.alignment import CROP_SIZE
from hiedit.face.mesh import POINT_COUNT
from hiedit.training.appearance.crops import regions_of
from hiedit.training.appearance.recipes import bands, blurred, logarithm
from hiedit.training.appearance.templates import Templates, halved
from hiedit.training.batches import Batches
from hiedit.training.warping import pixel_centres, warp

_MOST_FACES = 6000
# Pose, expression and build are held equal through this many of the mesh's main modes.
_SHAPE_MODES = 12
_CELL = 4
_LIGHT_SIGMA = 9


def by_sign(change: Tensor) -> Tensor:
    """Taking an attribute away is not the mirror image of adding it, so each sign has its own weights."""
    return torch.cat([change, -change], dim=1).relu()


class Prototypes(nn.Module):
    """Five planes for each label, over the mean mesh: red, green and blue gain, and both bands of detail."""

    planes: Tensor
    points: Tensor

    def __init__(self, names: Sequence[str], templates: bool) -> None:
        super().__init__()
        self.register_buffer("planes", torch.zeros(len(names), 5, CROP_SIZE, CROP_SIZE))
        self.register_buffer("points", torch.zeros(1, POINT_COUNT, 2))
        self.templates = Templates(names) if templates else None

    def forward(self, points: Tensor, change: Tensor) -> Tensor:
        """Laid over faces that have these landmarks."""
        planes = (change @ self.planes.flatten(1)).reshape(-1, *self.planes.shape[1:])
        if self.templates is not None:
            planes = planes + self.templates(by_sign(change))
        return warp(planes, _field(points, self.points))

    @torch.no_grad()
    def fit(self, batches: Batches) -> None:
        """A linear regression of each pixel on all the labels at once."""
        rows = batches.training_rows
        known = batches.labels[rows].isfinite().sum(dim=1)
        rows = rows[known == known.max()]
        rows = rows[:: -(-len(rows) // _MOST_FACES)]
        self.points = batches.points[rows].mean(dim=0, keepdim=True)
        shapes = (batches.points[rows] - self.points).flatten(1)
        modes = torch.linalg.svd(shapes, full_matrices=False).U[:, :_SHAPE_MODES]
        labels = batches.labels[rows].nan_to_num()
        solver = torch.linalg.pinv(torch.cat([labels - labels.mean(dim=0), modes], dim=1), rtol=1e-4)
        effects, halves = torch.zeros_like(self.planes), []
        for part, weights in zip(
            torch.split(rows, 32), torch.split(solver[: len(effects)], 32, dim=1), strict=True
        ):
            batch = batches.at(part)
            face = regions_of(batch.points)[:, :1]
            looks = warp(_looks(batch.images.contiguous(), face), _field(self.points, batch.points))
            effects += (weights @ looks.flatten(1)).view_as(effects)
            halves.append(halved(looks))
        self.planes = (effects + effects.flip(3)) / 2
        if self.templates is not None:
            self.templates.fit(torch.cat(halves), regions_of(self.points))


def _looks(images: Tensor, face: Tensor) -> Tensor:
    """Colour without the lighting, and the strength of each band of detail, all as logarithms."""
    logs = logarithm(images)
    strengths = torch.log(blurred(bands(images).abs(), 1.5) + 0.004)
    light = blurred(logs * face, _LIGHT_SIGMA) / (blurred(face, _LIGHT_SIGMA) + 1e-4)
    return torch.cat([(logs - light) * face, strengths], dim=1)


def _field(here: Tensor, there: Tensor) -> Tensor:
    """The backward field that shows, at each of the landmarks `here`, what lies at its twin `there`."""
    side = CROP_SIZE // _CELL
    nodes = (pixel_centres(here.new_empty(side, side)).flatten(2) + 0.5) * _CELL - 0.5
    distances = (here[..., :1] - nodes[:, :1]).square() + (here[..., 1:] - nodes[:, 1:]).square()
    weights = (distances + 4).reciprocal().pow(3)
    vectors = (there - here).transpose(1, 2) @ (weights / weights.sum(dim=1, keepdim=True))
    return blurred(vectors.reshape(-1, 2, side, side), 0.5, _CELL)
