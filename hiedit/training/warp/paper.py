"""The networks of appendix H, which are StarGAN's with a field for an output."""

import torch
from torch import Tensor, nn

from hiedit.training.trainer import channels_last
from hiedit.training.warp.maps import HEATMAP_COUNT

_MOST_PIXELS = 5


def _layer(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    before = (kernel - stride) // 2
    padding = nn.ZeroPad2d((before, kernel - stride - before) * 2)
    return nn.Sequential(
        padding, nn.Conv2d(inputs, outputs, kernel, stride), nn.ReLU(), nn.BatchNorm2d(outputs)
    )


class PaperGenerator(nn.Module):
    def __init__(self, label_count: int) -> None:
        super().__init__()
        self.down = nn.Sequential(
            _layer(3 + HEATMAP_COUNT + label_count, 64, 7), _layer(64, 128, 4, 2), _layer(128, 256, 4, 2)
        )
        self.blocks = nn.ModuleList(_layer(256, 256, 3) for _ in range(6))
        self.up = nn.Sequential(
            nn.Upsample(scale_factor=2, mode="bilinear"),
            _layer(256, 128, 4),
            nn.Upsample(scale_factor=2, mode="bilinear"),
            _layer(128, 64, 4),
            nn.Conv2d(64, 2, 7, padding=3),
        )

    def forward(self, maps: Tensor, points: Tensor, labels: Tensor, change: Tensor) -> tuple[Tensor, Tensor]:
        """The field twice, since none of it is a teacher's."""
        target = (labels + change).clamp(0, 1)[..., None, None].expand(-1, -1, *maps.shape[2:])
        features = self.down(torch.cat([maps, target], dim=1))
        for block in self.blocks:
            features = features + block(features)
        field = _MOST_PIXELS * (2 * self.up(features).float().sigmoid() - 1)
        return field, field


class Critic(nn.Module):
    """The paper's has a width of 64 and a depth of 6. Called, it classifies."""

    def __init__(self, label_count: int, width: int, depth: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        channels = 3
        for level in range(depth):
            layers += [nn.Conv2d(channels, channels := width << level, 4, 2, 1), nn.LeakyReLU(0.01)]
        self.features = nn.Sequential(*layers)
        self.real = nn.Conv2d(channels, 1, 3, padding=1)
        self.labels = nn.Conv2d(channels, label_count, 128 >> depth)

    def forward(self, images: Tensor) -> Tensor:
        logits: Tensor = self.labels(self.features(channels_last(images))).flatten(1)
        return logits.float()

    def realism(self, images: Tensor) -> Tensor:
        scores: Tensor = self.real(self.features(channels_last(images)))
        return scores.float().mean(dim=(1, 2, 3))
