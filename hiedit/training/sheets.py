"""Sample sheets."""

from collections.abc import Sequence

import torch
from torch import Tensor

from hiedit.imaging.geometry import Pixels


def sheet_of(columns: Sequence[Tensor]) -> Pixels:
    """Each column is n × 3 × h × w, from −1 to 1, and each of its n images goes on a row of its own."""
    rows = torch.cat([column.float() for column in columns], dim=3).permute(0, 2, 3, 1).flatten(0, 1)
    pixels: Pixels = ((rows + 1) * 127.5).round().clamp(0, 255).byte().cpu().contiguous().numpy()
    return pixels
