"""The kinds of network that `hiedit train` makes. Importing this does not import torch."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hiedit.training.trainer import Kind


class NetworkKind(StrEnum):
    WARP = "warp"
    MOUTH = "mouth"
    PARSER = "parser"
    APPEARANCE = "appearance"
    SCORER = "scorer"


def kind_named(name: str) -> Kind:
    from hiedit.training import appearance, mouth, parser, scorer, warp

    kinds = {
        NetworkKind.WARP: warp.KIND,
        NetworkKind.MOUTH: mouth.KIND,
        NetworkKind.PARSER: parser.KIND,
        NetworkKind.APPEARANCE: appearance.KIND,
        NetworkKind.SCORER: scorer.KIND,
    }
    return kinds[NetworkKind(name)]
