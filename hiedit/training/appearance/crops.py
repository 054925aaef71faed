"""What the generator is told of a face, found as editing finds it."""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor

from hiedit.face.alignment import CROP_SIZE
from hiedit.face.parts import VIEW_SIZE, Part, view_from_crop
from hiedit.nets.models import Models
from hiedit.stages.appearance.regions import regions
from hiedit.stages.parsing import HAIR_PARSER
from hiedit.training.batches import Batch


@dataclass(frozen=True)
class Crops:
    images: Tensor
    regions: Tensor
    points: Tensor
    hair: Tensor
    """n × 1 × side × side. It is zero for a face whose hair is not dyed."""

    def __getitem__(self, rows: slice) -> Crops:
        return Crops(self.images[rows], self.regions[rows], self.points[rows], self.hair[rows])


def crops_of(batch: Batch, hair: Tensor) -> Crops:
    return Crops(batch.images.contiguous(), regions_of(batch.points), batch.points.contiguous(), hair)


def regions_of(meshes: Tensor) -> Tensor:
    drawn = np.array([regions(points, CROP_SIZE) for points in meshes.cpu().numpy()])
    return torch.from_numpy(drawn).to(meshes.device).permute(0, 3, 1, 2).contiguous() / 255


class HairMasks:
    """Runs the shipped hair parser, so that a user's data needs no masks."""

    def __init__(self) -> None:
        self._parser = Models().network(HAIR_PARSER)

    def __call__(self, images: Tensor, wanted: Tensor | None = None) -> Tensor:
        """Zero where `wanted` is."""
        masks = np.zeros((len(images), 1, CROP_SIZE, CROP_SIZE), np.float32)
        crops, matrix = images.permute(0, 2, 3, 1).cpu().numpy(), view_from_crop().matrix
        for row in range(len(images)) if wanted is None else wanted.nonzero()[:, 0].tolist():
            view = cv2.warpAffine(crops[row], matrix, (VIEW_SIZE,) * 2, borderMode=cv2.BORDER_REPLICATE)
            ((planes,),) = self._parser.run(image=np.asarray(view, np.float32).transpose(2, 0, 1)[None])
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            masks[row, 0] = cv2.warpAffine(planes[Part.HAIR], matrix, (CROP_SIZE,) * 2, flags=flags)
        return (2 * torch.from_numpy(masks).to(images.device) - 0.5).clamp(0, 1)
