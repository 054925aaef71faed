"""Published weights that a network starts from."""

from pathlib import Path

from safetensors.torch import load_file
from torch import nn

from hiedit.errors import ModelError, first_line


def load_published(network: nn.Module, weights: str) -> None:
    """`weights` is a safetensors file, or a model on the Hugging Face hub. Only a `head` may be new."""
    from huggingface_hub import hf_hub_download

    try:
        path = weights if Path(weights).is_file() else hf_hub_download(weights, "model.safetensors")
        loaded = network.load_state_dict(load_file(path), strict=False)
    except Exception as error:  # the hub's client raises whatever its transport does
        raise ModelError(f"cannot get the weights {weights}: {first_line(error)}") from error
    if set(loaded.missing_keys) - {"head.weight", "head.bias"}:
        raise ModelError(f"{weights} holds no {type(network).__name__}")
