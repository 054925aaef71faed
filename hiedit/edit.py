"""What is asked: named edits and their strengths."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from hiedit.errors import UsageError

STRENGTH_LIMIT = 3.0


@dataclass(frozen=True)
class Edit:
    name: str
    strength: float = 1.0

    @classmethod
    def parse(cls, text: str) -> Edit:
        """From `NAME` or `NAME=STRENGTH`."""
        name, equals, strength = text.partition("=")
        try:
            return cls(name, float(strength) if equals else 1.0)
        except ValueError:
            raise UsageError(f"the strength in {text!r} is not a number such as 1.5 or -0.5") from None


@dataclass(frozen=True)
class EditInfo:
    """An edit on offer."""

    name: str
    kind: str
    meaning: str


def snake_case(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def known_name(name: str, names: Collection[str], what: str = "edit") -> str:
    """The name as `names` spells it. An unknown one is refused, with the nearest match."""
    if snake_case(name) in names:
        return snake_case(name)
    from difflib import get_close_matches

    nearest = get_close_matches(snake_case(name), names, n=1, cutoff=0)
    raise UsageError(f"unknown {what} {name!r}" + "".join(f"; did you mean {match}?" for match in nearest))


def resolve(edits: Iterable[Edit], names: Collection[str], alpha: float = 1.0) -> tuple[Edit, ...]:
    """The edits to make: names checked, repeats added up, and strengths multiplied by `alpha`."""
    totals: dict[str, float] = {}
    for edit in edits:
        name = known_name(edit.name, names)
        totals[name] = totals.get(name, 0.0) + edit.strength * alpha
    for name, strength in totals.items():
        if not math.isfinite(strength):
            raise UsageError(f"the strength of {name} must be a finite number")
        # Rounding lets 0.1 times 30 count as 3.
        if round(abs(strength), 9) > STRENGTH_LIMIT:
            limits = f"between -{STRENGTH_LIMIT:g} and {STRENGTH_LIMIT:g}"
            raise UsageError(f"the strength of {name} comes to {strength:g}, but must lie {limits}")
    return tuple(Edit(name, strength) for name, strength in sorted(totals.items()))
