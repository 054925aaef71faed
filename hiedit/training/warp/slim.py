"""The networks that train on a CPU."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from hiedit.face import mesh
from hiedit.face.alignment import CROP_SIZE
from hiedit.training.labels import are_exclusive, coarsened
from hiedit.training.trainer import channels_last
from hiedit.training.warp.edits import prior_of
from hiedit.training.warp.maps import HEATMAP_COUNT, soft_squared_distance, splat

_WIDTH = 80
TRUNK_CHANNELS = _WIDTH + 40
_KNOT_STEP = 4
_MOST_PIXELS = 5
_HOLD_RAMP = 9
# Lets a template grow by pixels within a few hundred of Adam's small steps.
_TEMPLATE_SCALE = 40


class Guide(nn.Module):
    """A classifier of seven convolutions."""

    def __init__(self, label_count: int, width: int, coarse: bool) -> None:
        super().__init__()
        self._coarse = coarse
        layers: list[nn.Module] = []
        channels = 3
        for factor, stride in ((1, 1 if coarse else 2), (2, 2), (2, 1), (4, 2), (4, 1), (5, 2), (5, 2)):
            convolution = nn.Conv2d(channels, channels := width * factor, 3, stride, 1, bias=False)
            layers += [convolution, nn.BatchNorm2d(channels), nn.SiLU()]
        head = nn.Linear(channels * (3 if coarse else 4) ** 2, label_count)
        self.layers = nn.Sequential(*layers, nn.Flatten(), nn.Dropout(0.3), head)

    def forward(self, images: Tensor) -> Tensor:
        logits: Tensor = self.layers(channels_last(coarsened(images) if self._coarse else images))
        return logits.float()


class _Block(nn.Module):
    """A residual block whose channels the condition scales and shifts (FiLM)."""

    def __init__(self, dilation: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(_WIDTH, _WIDTH, 3, padding=dilation, dilation=dilation)
        self.second = nn.Conv2d(_WIDTH, _WIDTH, 3, padding=1)
        self.film = nn.Linear(_WIDTH, 2 * _WIDTH)

    def forward(self, features: Tensor, condition: Tensor) -> Tensor:
        scale, shift = self.film(condition)[..., None, None].chunk(2, dim=1)
        normal = functional.group_norm(self.first(features), 8)
        changed: Tensor = features + self.second(functional.silu(normal * (1 + scale) + shift))
        return changed


class Trunk(nn.Module):
    """What every slim generator does first."""

    def __init__(self, label_count: int) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            nn.Conv2d(3 + HEATMAP_COUNT, 24, 4, 2, 1),
            nn.SiLU(),
            nn.Conv2d(24, 40, 4, 2, 1),
            nn.SiLU(),
        )
        self.coarse = nn.Conv2d(40, _WIDTH, 4, 2, 1)
        self.places = nn.Parameter(torch.randn(1, _WIDTH, 16, 16) * 0.1)
        self.condition = nn.Sequential(nn.Linear(3 * label_count, _WIDTH), nn.SiLU())
        self.blocks = nn.ModuleList(_Block(dilation) for dilation in (1, 2, 3, 1))

    def encode(self, maps: Tensor, labels: Tensor, change: Tensor) -> tuple[Tensor, Tensor]:
        """Features at 32×32, and a summary of them and of the request."""
        condition = self.condition(torch.cat([3 * change.relu(), 3 * (-change).relu(), labels], dim=1))
        fine = self.fine(channels_last(maps))
        features = self.coarse(fine) + self.places
        for block in self.blocks:
            features = block(features, condition)
        larger = functional.interpolate(features, scale_factor=2, mode="bilinear")
        return torch.cat([larger, fine], dim=1), torch.cat([features.mean(dim=(2, 3)), condition], dim=1)


class PlainGenerator(Trunk):
    """A field at 64×64 that only the objective shapes: no teacher, spline or region."""

    def __init__(self, label_count: int) -> None:
        super().__init__(label_count)
        self.templates = nn.Parameter(torch.zeros(label_count, 2 * 16 * 16))
        last = nn.Conv2d(16, 2, 3, padding=1)
        for weight in last.parameters():
            nn.init.zeros_(weight)
        self.head = nn.Sequential(
            nn.Conv2d(TRUNK_CHANNELS, 16, 3, padding=1),
            nn.Upsample(scale_factor=2, mode="bilinear"),
            nn.SiLU(),
            last,
        )

    def forward(self, maps: Tensor, points: Tensor, labels: Tensor, change: Tensor) -> tuple[Tensor, Tensor]:
        """The field twice, since none of it is a teacher's."""
        free = self.head(self.encode(maps, labels, change)[0]).float().contiguous()
        free = free + _shared_field(self.templates, change, 64)
        field = functional.interpolate(
            _MOST_PIXELS * (free / _MOST_PIXELS).tanh(), CROP_SIZE, mode="bilinear"
        )
        return field, field


class SlimGenerator(Trunk):
    """Scales the teacher's movement, corrects it on a 32×32 spline, and keeps it within the edit's region."""

    teacher: Tensor
    moves: Tensor
    holds: Tensor
    reaches: Tensor
    relaxing: Tensor
    knots: Tensor
    spline: Tensor

    def __init__(self, names: Sequence[str], templates: bool) -> None:
        super().__init__(len(names))
        self.templates = nn.Parameter(torch.zeros(len(names), 2 * 16 * 16)) if templates else None
        correction, self.gain = nn.Conv2d(40, 2, 3, padding=1), nn.Linear(2 * _WIDTH, 1)
        self.correction = nn.Sequential(nn.Conv2d(TRUNK_CHANNELS, 40, 3, padding=1), nn.SiLU(), correction)
        for weight in (*correction.parameters(), *self.gain.parameters()):
            nn.init.zeros_(weight)

        priors = [prior_of(name) for name in names]
        knots = torch.arange(0, CROP_SIZE, _KNOT_STEP) + (_KNOT_STEP - 1) / 2
        relaxing = [float(name == "neutral" and are_exclusive(names)) for name in names]
        self.register_buffer("teacher", torch.zeros(len(names), mesh.POINT_COUNT, 2))
        self.register_buffer("moves", torch.stack([_members(prior.moves) for prior in priors]))
        self.register_buffer("holds", torch.stack([_members(prior.holds) for prior in priors]))
        self.register_buffer("reaches", torch.tensor([[float(prior.reach)] for prior in priors]))
        self.register_buffer("relaxing", torch.tensor(relaxing)[:, None])
        self.register_buffer("knots", knots)
        self.register_buffer("spline", _cubic_spline(knots))

    def forward(self, maps: Tensor, points: Tensor, labels: Tensor, change: Tensor) -> tuple[Tensor, Tensor]:
        """The field, and the part of it that is not the teacher's."""
        features, summary = self.encode(maps, labels, change)
        gain, correction = self.gain(summary), self.correction(features)
        with torch.autocast(maps.device.type, enabled=False):
            gain = 0.25 + 2.75 * (gain.float() - 1.3).sigmoid()
            correction = correction.float()
            if self.templates is not None:
                correction = correction + _shared_field(self.templates, change, 32)
            own = _MOST_PIXELS * (correction / _MOST_PIXELS).tanh()
            knots = own + gain[..., None, None] * self._taught(points, labels, change)
            region = self._region(points, change.abs())
            return self.spline @ knots @ self.spline.T * region, own

    def _taught(self, points: Tensor, labels: Tensor, change: Tensor) -> Tensor:
        mix = change - (change @ self.relaxing) * labels
        moves = (mix @ self.teacher.flatten(1)).reshape(-1, mesh.POINT_COUNT, 2)
        weights = torch.cat([-moves, torch.ones_like(moves[..., :1])], dim=2).transpose(1, 2)
        spread = splat(points + moves, weights, 3.0, self.knots)
        return spread[:, :2] / (spread[:, 2:] + 0.02)

    def _region(self, points: Tensor, chosen: Tensor) -> Tensor:
        reach = (chosen @ self.reaches).clamp(min=1)[..., None, None]
        near = 1.1 * (1 - soft_squared_distance(points, chosen @ self.moves, 3.0) / reach.square())
        free = soft_squared_distance(points, chosen @ self.holds, 1.5) / _HOLD_RAMP**2
        return _smoothstep(near).square() * _smoothstep((free.clamp(min=0) + 1e-6).sqrt() * 1.1 - 0.1)


def _shared_field(templates: Tensor, change: Tensor, side: int) -> Tensor:
    shared = _TEMPLATE_SCALE * (change @ templates).float().reshape(-1, 2, 16, 16)
    return functional.interpolate(shared, side, mode="bilinear")


def _members(numbers: Sequence[int]) -> Tensor:
    return torch.zeros(mesh.POINT_COUNT).index_fill(0, torch.tensor(numbers, dtype=torch.long), 1)


def _smoothstep(values: Tensor) -> Tensor:
    clipped = values.clamp(0, 1)
    return clipped * clipped * (3 - 2 * clipped)


def _cubic_spline(knots: Tensor) -> Tensor:
    """128 × knots: B-spline weights, whose sum has no kink at any zoom."""
    distance = (torch.arange(CROP_SIZE)[:, None] - knots).abs() / _KNOT_STEP
    weights: Tensor = ((2 - distance).relu() ** 3 - 4 * (1 - distance).relu() ** 3) / 6
    return weights
