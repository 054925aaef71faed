"""A small U-Net of plain convolutions, which are what a CPU runs fastest."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional

from hiedit.face.parts import Part

_WIDTHS = (16, 32, 64, 96, 96)


def _layer(before: int, after: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(before, after, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(_layer(width, width), _layer(width, width)[:2])

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(features + self.layers(features))


class Parser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        steps = list(pairwise(_WIDTHS))
        self.stem = _layer(3, _WIDTHS[0], kernel=5, stride=2)
        self.down = nn.ModuleList(
            nn.Sequential(_layer(fine, coarse, stride=2), _Residual(coarse)) for fine, coarse in steps
        )
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in reversed(steps))
        self.up = nn.ModuleList(_layer(fine, fine) for fine, _ in reversed(steps))
        self.head = nn.Conv2d(_WIDTHS[0], _WIDTHS[0], 1)

    def logits(self, image: Tensor) -> Tensor:
        """At half the image's size."""
        levels = [self.stem(image)]
        for down in self.down:
            levels.append(down(levels[-1]))
        features = levels.pop()
        for narrow, up in zip(self.narrow, self.up, strict=True):
            features = up(levels.pop() + functional.interpolate(narrow(features), scale_factor=2))
        # The head has spare channels, since convolutions are fastest on multiples of 16.
        logits: Tensor = self.head(features)[:, : len(Part)].float().contiguous()
        return logits

    def forward(self, image: Tensor) -> Tensor:
        return functional.interpolate(self.logits(image), scale_factor=2, mode="bilinear").softmax(dim=1)
