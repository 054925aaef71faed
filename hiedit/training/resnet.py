"""A classifier that starts from ImageNet's ResNet-18, whose published weights fix the names here."""

from torch import Tensor, nn
from torch.nn import functional

from hiedit.face.alignment import CROP_SIZE
from hiedit.training.labels import coarsened
from hiedit.training.pretrained import load_published
from hiedit.training.trainer import channels_last

IMAGENET_WEIGHTS = "timm/resnet18.a1_in1k"


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs)
        self.conv2, self.bn2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False), nn.BatchNorm2d(outputs)
        self.downsample = nn.Sequential()
        if stride > 1:
            self.downsample.extend(
                [nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs)]
            )

    def forward(self, features: Tensor) -> Tensor:
        change = self.bn2(self.conv2(self.bn1(self.conv1(features)).relu()))
        return functional.relu(change + self.downsample(features))


class ResNet18(nn.Module):
    def __init__(self, label_count: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.layer1, self.layer2, self.layer3, self.layer4 = (
            nn.Sequential(_Block(max(width // 2, 64), width), _Block(width, width))
            for width in (64, 128, 256, 512)
        )
        self.head = nn.Linear(512, label_count)

    def forward(self, images: Tensor) -> Tensor:
        features = functional.max_pool2d(self.bn1(self.conv1(images)).relu(), 3, 2, 1)
        logits: Tensor = self.head(
            self.layer4(self.layer3(self.layer2(self.layer1(features)))).mean(dim=(2, 3))
        )
        return logits


class PretrainedClassifier(nn.Module):
    """Looks at the middle `side` pixels of a crop."""

    def __init__(self, label_count: int, coarse: bool, side: int) -> None:
        super().__init__()
        self.resnet, self._coarse, self._side = ResNet18(label_count), coarse, side

    def forward(self, image: Tensor) -> Tensor:
        if self._coarse:
            seen = functional.interpolate(coarsened(image), self._side, mode="bilinear")
        else:
            middle = slice((CROP_SIZE - self._side) // 2, (CROP_SIZE + self._side) // 2)
            seen = image[..., middle, middle]
        logits: Tensor = self.resnet(channels_last(seen))
        return logits.float()

    def start_from(self, weights: str) -> None:
        load_published(self.resnet, weights)
