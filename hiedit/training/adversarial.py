"""The Wasserstein objective with gradient penalty, for a critic that scores real images higher."""

from collections.abc import Callable

import torch
from torch import Tensor

from hiedit.training.augment import uniform


def gradient_penalty(critic: Callable[[Tensor], Tensor], real: Tensor, fake: Tensor) -> Tensor:
    """`critic` gives one score for each image."""
    between = torch.lerp(real.detach(), fake.detach(), uniform(real, 0, 1)).requires_grad_()
    (slope,) = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
    penalty: Tensor = (slope.float().flatten(1).norm(dim=1) - 1).square().mean()
    return penalty
