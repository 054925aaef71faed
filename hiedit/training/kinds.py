"""The kinds of network that `hiedit train` makes."""

from importlib import import_module

from hiedit.edit import known_name
from hiedit.training.trainer import Kind

NAMES = ("warp", "mouth", "parser", "appearance", "scorer")


def kind_named(name: str) -> Kind:
    kind: Kind = import_module(f"hiedit.training.{known_name(name, NAMES, 'network')}").KIND
    return kind
