"""Two small U-Nets that give the same classes."""

from abc import ABC, abstractmethod
from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional

from hiedit.face.parts import Part
from hiedit.training import mobilenet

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


class UNet(nn.Module, ABC):
    """A subclass brings the encoder."""

    @abstractmethod
    def levels(self, image: Tensor) -> list[Tensor]:
        """Features from fine to coarse."""

    def add_decoder(self) -> None:
        steps = list(pairwise(_WIDTHS))
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in reversed(steps))
        self.up = nn.ModuleList(_layer(fine, fine) for fine, _ in reversed(steps))
        self.head = nn.Conv2d(_WIDTHS[0], _WIDTHS[0], 1)

    def logits(self, image: Tensor) -> Tensor:
        """At half the image's size."""
        levels = self.levels(image)
        features = levels.pop()
        for narrow, up in zip(self.narrow, self.up, strict=True):
            features = up(levels.pop() + functional.interpolate(narrow(features), scale_factor=2))
        # The head has spare channels, since convolutions are fastest on multiples of 16.
        logits: Tensor = self.head(features)[:, : len(Part)].float().contiguous()
        return logits

    def forward(self, image: Tensor) -> Tensor:
        return functional.interpolate(self.logits(image), scale_factor=2, mode="bilinear").softmax(dim=1)


class Parser(UNet):
    """Plain convolutions, which are what a CPU loads and runs fastest."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = _layer(3, _WIDTHS[0], kernel=5, stride=2)
        self.down = nn.ModuleList(
            nn.Sequential(_layer(fine, coarse, stride=2), _Residual(coarse))
            for fine, coarse in pairwise(_WIDTHS)
        )
        self.add_decoder()

    def levels(self, image: Tensor) -> list[Tensor]:
        levels = [self.stem(image)]
        for down in self.down:
            levels.append(down(levels[-1]))
        return levels


class HairParser(UNet):
    """Telling hair from cloth and clutter takes a knowledge of things that a few thousand masks lack."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = mobilenet.MobileNetV3()
        self.sides = nn.ModuleList(
            _layer(given, wanted, kernel=1) for given, wanted in zip(mobilenet.WIDTHS, _WIDTHS, strict=True)
        )
        self.add_decoder()

    def levels(self, image: Tensor) -> list[Tensor]:
        return [side(level) for side, level in zip(self.sides, self.trunk(image), strict=True)]
