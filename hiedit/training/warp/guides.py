"""Guides that one run trained, for another: runs that are compared then differ only in their warps."""

from collections.abc import Sequence
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn

from hiedit.errors import InputError, first_line
from hiedit.training.run import Run


def borrow_guides(guides: nn.ModuleList, folder: Path, names: Sequence[str]) -> None:
    """Takes as many of the run's guides as `guides` has, from the first on."""
    labels = Run.open(folder).config.labels
    if labels != list(names):
        raise InputError(f"the guides of {folder} know {', '.join(labels)}, not this run's labels")
    try:
        stored = load_file(folder / "checkpoint.safetensors")
        guides.load_state_dict({name: stored[f"networks/guides.{name}"] for name in guides.state_dict()})
    except (OSError, SafetensorError, KeyError, RuntimeError) as error:
        raise InputError(f"{folder} holds no guides like this run's: {first_line(error)}") from error
