"""The networks that judge the generator: the attribute classifier and the two discriminators."""

from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize
from torch.nn.utils.parametrizations import spectral_norm

from hiedit.training.appearance.wavelets import high_bands
from hiedit.training.resnet import ResNet18
from hiedit.training.trainer import channels_last, mixed_precision

# High frequencies are faint, and spectral normalisation keeps a critic from amplifying them itself.
_BAND_GAIN = 4


class Classifier(nn.Module):
    def __init__(self, label_count: int, width: int) -> None:
        super().__init__()
        widths = [3, *(width * factor for factor in (2, 4, 4, 8, 8, 12, 12))]
        layers: list[nn.Module] = []
        for (inputs, outputs), stride in zip(pairwise(widths), (2, 2, 1, 2, 1, 2, 1), strict=True):
            layers += [
                nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False),
                nn.BatchNorm2d(outputs),
                nn.ReLU(),
            ]
        self.features = nn.Sequential(*layers)
        self.labels = nn.Sequential(nn.Linear(widths[-1], 256), nn.ReLU(), nn.Linear(256, label_count))

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and the features at unit length."""
        with mixed_precision(images.device):
            features = self.features(channels_last(images)).mean((2, 3))
        return self.labels(features.float()), functional.normalize(features.float())


class PublishedClassifier(nn.Module):
    """The paper's: ImageNet's ResNet-18, and two more layers."""

    def __init__(self, label_count: int) -> None:
        super().__init__()
        self.resnet, self.labels = ResNet18(256), nn.Linear(256, label_count)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        with mixed_precision(images.device):
            features = self.resnet(channels_last(images)).float()
        return self.labels(features.relu()), functional.normalize(features)


def _critic(widths: list[int], outputs: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, width in pairwise(widths):
        layers += [spectral_norm(nn.Conv2d(inputs, width, 4, 2, 1)), nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers, spectral_norm(nn.Conv2d(widths[-1], outputs, 3, padding=1)))


class Critics(nn.Module):
    """The image-level and the high-frequency discriminator. Each scores patches, real ones higher."""

    def __init__(self, label_count: int, width: int) -> None:
        super().__init__()
        self.image = _critic([3, 2 * width, 4 * width, 6 * width, 8 * width], 1 + 2 * label_count)
        self.detail = _critic([9, 2 * width, 4 * width], 1)

    def forward(self, images: Tensor, goals: Tensor) -> tuple[Tensor, Tensor]:
        """`goals` says what each image should show: twice a label's column, plus one for having it."""
        planes = (2 * images, _BAND_GAIN * high_bands(images))
        whole, bands = (channels_last(plane) for plane in planes)
        with parametrize.cached():
            # Reading a weight runs its power iteration, which needs full precision.
            _ = [layer.weight for layer in self.modules() if isinstance(layer, nn.Conv2d)]
            with mixed_precision(images.device):
                scores, detail = self.image(whole), self.detail(bands)
        for_goal = scores[:, 1:].float() * functional.one_hot(goals, scores.shape[1] - 1)[..., None, None]
        return scores[:, 0].float() + for_goal.sum(dim=1), detail.float()
