"""The exported network: it estimates a face's labels, then predicts the field for one change of them."""

import torch
from torch import Tensor, nn

from hiedit.training.labels import log_odds
from hiedit.training.warp.maps import heatmaps, without_inner_mouth


class WarpModel(nn.Module):
    def __init__(
        self, labeller: nn.Module, generator: nn.Module, exclusive: bool, use_heatmaps: bool
    ) -> None:
        super().__init__()
        self.labeller, self.generator = labeller, generator
        self._exclusive, self._use_heatmaps = exclusive, use_heatmaps

    def forward(self, image: Tensor, landmarks: Tensor, change: Tensor) -> tuple[Tensor, Tensor]:
        """`change` is 1 or −1 for one label, and 0 for the rest."""
        masked = without_inner_mouth(image, landmarks)
        labels = self.log_odds(masked).sigmoid()
        return self.generator(self.maps(masked, landmarks), landmarks, labels, change)[0], labels

    def log_odds(self, masked: Tensor) -> Tensor:
        return log_odds(self.labeller(masked), self._exclusive)

    def maps(self, masked: Tensor, landmarks: Tensor) -> Tensor:
        return torch.cat([masked, heatmaps(landmarks) * float(self._use_heatmaps)], dim=1)
