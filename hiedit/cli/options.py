"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

# These only make the shell complete names. Whoever opens a file says what is wrong with it.
NAME = click.Path(readable=False)
FILE = click.Path(readable=False, path_type=Path)


def _together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _edit_names(context: click.Context, _: click.Parameter, start: str) -> list[str]:
    from hiedit.api import Editor

    return [name for name in Editor(context.params.get("models")).edits if name.startswith(start)]


as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
models = click.option(
    "--models", type=FILE, metavar="DIR", help="Add networks made by `hiedit train export`."
)
device = click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"]),
    default="auto",
    help="Where the networks run. The default, auto, takes CUDA for many photos, if it works.",
)

edits = _together(
    click.option(
        "--attr",
        "-a",
        multiple=True,
        metavar="NAME[=STRENGTH]",
        shell_complete=_edit_names,
        help="An edit, from -3 to 3. The default 1 is clear and believable. Repeats.",
    ),
    click.option("--recipe", "recipe_file", type=FILE, metavar="FILE", help="Edits from a TOML file."),
    click.option("--alpha", type=float, default=1.0, metavar="X", help="Multiply every strength."),
)


def face(default: str) -> Callable[[F], F]:
    return click.option(
        "--face",
        metavar="main|all|largest|N[,M]",
        help=f"Which faces, with numbers as `hiedit inspect` shows them. The default is {default}.",
    )


box = click.option(
    "--box",
    multiple=True,
    metavar="X,Y,W,H",
    help="Choose the face in this box, even if it was missed. Repeats.",
)


def output(meaning: str) -> Callable[[F], F]:
    return _together(
        click.option("--output", "-o", type=NAME, metavar="PATH", help=meaning),
        click.option("--format", metavar="NAME", help="Write jpeg, png, tiff, webp, heic or avif."),
        click.option("--overwrite", is_flag=True, help="Replace files that exist."),
    )


batch = _together(
    click.argument("inputs", nargs=-1, type=NAME, metavar="[PHOTO|FOLDER|-]..."),
    click.option("--recursive", "-r", is_flag=True, help="Go into subfolders."),
    click.option("--files-from", type=NAME, metavar="FILE|-", help="Read more inputs, one a line."),
    click.option("--null", "-0", is_flag=True, help="Names in that list end in NUL, as from find -print0."),
    click.option("--root", type=FILE, metavar="DIR", help="Mirror the inputs' folders below DIR under -o."),
    click.option(
        "--jobs",
        "-j",
        type=click.IntRange(min=1),
        metavar="N",
        help="Photos at once; by default, one a core.",
    ),
    as_json,
)
