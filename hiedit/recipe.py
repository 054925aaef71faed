"""Which edits go to which face, and the TOML files that say so."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from hiedit.edit import Edit, known_name, resolve
from hiedit.errors import UsageError
from hiedit.text import decoded

_LARGEST_FILE = 1 << 20


@dataclass(frozen=True)
class Recipe:
    shared: tuple[Edit, ...] = ()
    """For every chosen face that has no list of its own."""
    by_face: Mapping[int, tuple[Edit, ...]] = field(default_factory=dict)
    """The whole list for a face, by its number."""

    @property
    def names(self) -> set[str]:
        return {edit.name for edits in (self.shared, *self.by_face.values()) for edit in edits}

    def edits_for(self, number: int) -> tuple[Edit, ...]:
        return self.by_face.get(number, self.shared)

    def plus(self, more: Iterable[Edit]) -> Recipe:
        added = tuple(more)
        return Recipe(self.shared + added, {number: edits + added for number, edits in self.by_face.items()})

    def resolved(self, names: Collection[str], alpha: float = 1.0) -> Recipe:
        """With names checked, repeats added up, and strengths multiplied by `alpha`."""
        by_face = {number: resolve(edits, names, alpha) for number, edits in self.by_face.items()}
        return Recipe(resolve(self.shared, names, alpha), by_face)


def read_recipe(path: Path, names: Collection[str]) -> Recipe:
    """`[edits]` holds strengths for all faces, and `[face.N]` those that differ for one."""
    import tomllib

    try:
        with path.open("rb") as file:
            data = file.read(_LARGEST_FILE + 1)
        if len(data) > _LARGEST_FILE:
            raise UsageError("too large to be a recipe")
        # Text that is pasted from a web page has no-break spaces.
        text = re.sub("\r\n?", "\n", decoded(data)).replace("\xa0", " ")
        return _recipe(tomllib.loads(text), names)
    except OSError as error:
        raise UsageError(f"{path}: cannot read the recipe: {error.strerror}") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UsageError(f"{path}: not valid TOML: {error}") from None
    except UsageError as error:
        raise UsageError(f"{path}: {error}") from None


def _recipe(content: Mapping[str, Any], names: Collection[str]) -> Recipe:
    tables: dict[str, Mapping[str, Any]] = {}
    for key, table in content.items():
        if not isinstance(table, dict):
            raise UsageError(f"{known_name(key, names)} belongs under [edits] or [face.N]")
        _put_once(tables, known_name(key, ("edits", "face"), "table"), table)
    shared = _strengths("edits", tables.get("edits", {}), names)
    by_face = {}
    for key, table in tables.get("face", {}).items():
        if not (re.fullmatch("[1-9][0-9]{0,8}", key) and isinstance(table, dict)):
            raise UsageError(f"face.{key} must be a table named for a face's number, such as [face.1]")
        by_face[int(key)] = _edits(shared | _strengths(f"face.{key}", table, names))
    recipe = Recipe(_edits(shared), by_face)
    if not recipe.names:
        raise UsageError("holds no edit; add a table [edits] with a line such as nose_width = -0.5")
    return recipe


def _strengths(title: str, table: Mapping[str, Any], names: Collection[str]) -> dict[str, float]:
    strengths: dict[str, float] = {}
    try:
        for key, value in table.items():
            name = known_name(key, names)
            if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e9:
                raise UsageError(f"the strength of {key} must be a number such as 0.5, without quotes")
            _put_once(strengths, name, float(value))
    except UsageError as error:
        raise UsageError(f"[{title}]: {error}") from None
    return strengths


def _put_once(table: dict[str, Any], key: str, value: object) -> None:
    """TOML forbids a repeated key, but cannot know that `Big_Nose` and `big-nose` are one."""
    if key in table:
        raise UsageError(f"{key} is there twice")
    table[key] = value


def _edits(strengths: Mapping[str, float]) -> tuple[Edit, ...]:
    return tuple(Edit(name, strength) for name, strength in strengths.items())
