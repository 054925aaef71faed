"""The trunk of MobileNetV3-Large (Howard et al. 2019), whose published weights fix the names here."""

import torch
from torch import Tensor, nn
from torch.nn import functional

IMAGENET_WEIGHTS = "timm/mobilenetv3_large_100.ra_in1k"
WIDTHS = (16, 24, 40, 112, 160)
"""Of the features at strides 2, 4, 8, 16 and 32."""

# For each block: its inputs, inner width, outputs, kernel, stride, and the width of its gate, if any.
_STAGES = (
    ((16, 64, 24, 3, 2, 0), (24, 72, 24, 3, 1, 0)),
    ((24, 72, 40, 5, 2, 24), (40, 120, 40, 5, 1, 32), (40, 120, 40, 5, 1, 32)),
    ((40, 240, 80, 3, 2, 0), (80, 200, 80, 3, 1, 0), (80, 184, 80, 3, 1, 0), (80, 184, 80, 3, 1, 0)),
    ((80, 480, 112, 3, 1, 120), (112, 672, 112, 3, 1, 168)),
    ((112, 672, 160, 5, 2, 168), (160, 960, 160, 5, 1, 240)),
)
# The stages before this one are the dearest to train, and their edges and textures suit any task.
_FIRST_TRAINED = 2


def _depthwise(width: int, kernel: int, stride: int) -> nn.Conv2d:
    """Frozen, since on a CPU the gradient of these few weights costs as much as all the others."""
    return nn.Conv2d(width, width, kernel, stride, kernel // 2, groups=width, bias=False).requires_grad_(
        False
    )


class _Gate(nn.Module):
    def __init__(self, width: int, narrow: int) -> None:
        super().__init__()
        self.conv_reduce, self.conv_expand = nn.Conv2d(width, narrow, 1), nn.Conv2d(narrow, width, 1)

    def forward(self, features: Tensor) -> Tensor:
        squeezed = self.conv_reduce(functional.adaptive_avg_pool2d(features, 1)).relu()
        return features * functional.hardsigmoid(self.conv_expand(squeezed))


class _FirstBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv_dw, self.bn1 = _depthwise(width, 3, 1), nn.BatchNorm2d(width)
        self.conv_pw, self.bn2 = nn.Conv2d(width, width, 1, bias=False), nn.BatchNorm2d(width)

    def forward(self, features: Tensor) -> Tensor:
        changed: Tensor = features + self.bn2(self.conv_pw(self.bn1(self.conv_dw(features)).relu()))
        return changed


class _Block(nn.Module):
    def __init__(self, inputs: int, inner: int, outputs: int, kernel: int, stride: int, gate: int) -> None:
        super().__init__()
        self.conv_pw, self.bn1 = nn.Conv2d(inputs, inner, 1, bias=False), nn.BatchNorm2d(inner)
        self.conv_dw, self.bn2 = _depthwise(inner, kernel, stride), nn.BatchNorm2d(inner)
        self.se = _Gate(inner, gate) if gate else nn.Identity()
        self.conv_pwl, self.bn3 = nn.Conv2d(inner, outputs, 1, bias=False), nn.BatchNorm2d(outputs)
        self._activation = functional.hardswish if outputs > WIDTHS[2] else functional.relu
        self._residual = inputs == outputs

    def forward(self, features: Tensor) -> Tensor:
        inner = self._activation(self.bn1(self.conv_pw(features)))
        inner = self._activation(self.bn2(self.conv_dw(inner)))
        change: Tensor = self.bn3(self.conv_pwl(self.se(inner)))
        return features + change if self._residual else change


class MobileNetV3(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.conv_stem, self.bn1 = nn.Conv2d(3, WIDTHS[0], 3, 2, 1, bias=False), nn.BatchNorm2d(WIDTHS[0])
        stages = (nn.Sequential(*(_Block(*sizes) for sizes in stage)) for stage in _STAGES)
        self.blocks = nn.Sequential(nn.Sequential(_FirstBlock(WIDTHS[0])), *stages)
        self._frozen = (self.conv_stem, self.bn1, *list(self.blocks)[:_FIRST_TRAINED])
        for part in self._frozen:
            part.requires_grad_(False)
        # ImageNet's, on a scale from −1 to 1.
        self.register_buffer("mean", torch.tensor([-0.03, -0.088, -0.188])[:, None, None], persistent=False)
        self.register_buffer("deviation", torch.tensor([0.458, 0.448, 0.45])[:, None, None], persistent=False)

    def forward(self, images: Tensor) -> list[Tensor]:
        """Features of each of `WIDTHS`."""
        for part in self._frozen:
            part.eval()
        levels = [functional.hardswish(self.bn1(self.conv_stem((images - self.mean) / self.deviation)))]
        for stage in self.blocks:
            levels.append(stage(levels[-1]))
        return [levels[index] for index in (1, 2, 3, 5, 6)]
