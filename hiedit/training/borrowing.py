"""A classifier that one run trained, for another: runs that are compared then share their judge."""

from collections.abc import Sequence
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn

from hiedit.errors import InputError, first_line
from hiedit.training.run import Run


def borrow(network: nn.Module, role: str, folder: Path, names: Sequence[str]) -> None:
    """`role` is the network's name in that run, which may hold more than `network` takes."""
    labels = Run.open(folder).config.labels
    if labels != list(names):
        raise InputError(f"{folder} learned {', '.join(labels)}, not this run's labels")
    try:
        stored = load_file(folder / "checkpoint.safetensors")
        network.load_state_dict({name: stored[f"networks/{role}.{name}"] for name in network.state_dict()})
    except (OSError, SafetensorError, KeyError, RuntimeError) as error:
        raise InputError(f"{folder} holds no {role} like this run's: {first_line(error)}") from error
