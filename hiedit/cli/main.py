"""The commands."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from hiedit.cli import train
from hiedit.edit import Edit, resolve
from hiedit.editor import edit_photo, find_subjects
from hiedit.errors import HieditError, NoFaceError
from hiedit.nets.models import Models
from hiedit.photo import encode_photo, format_for_suffix, read_photo, write_atomically
from hiedit.stages.catalogue import catalogue
from hiedit.stages.learned import label_scores

app = typer.Typer(pretty_exceptions_enable=False)
app.add_typer(train.app, name="train")


@app.command()
def apply(
    source: Path,
    attr: Annotated[list[str], typer.Option()],
    alpha: float = 1.0,
    output: Annotated[Path | None, typer.Option("--output", "-o")] = None,
    quality: int | None = None,
    strip: bool = False,
    overwrite: bool = False,
    models: Path | None = None,
) -> None:
    loaded = Models(models)
    edits = resolve(map(Edit.parse, attr), catalogue(loaded), alpha)
    photo = read_photo(source)
    subjects = find_subjects(loaded, photo)
    if not subjects:
        raise NoFaceError("no face found")
    edited = edit_photo(photo, dict.fromkeys(subjects, edits))
    output = output or source.with_stem(f"{source.stem}_edited")
    encoded = encode_photo(edited.photo, format_for_suffix(output.suffix), quality, strip)
    write_atomically(output, encoded.data, overwrite)
    for note in (*sum(edited.warnings.values(), ()), *encoded.notes):
        print(note, file=sys.stderr)
    print(output)


@app.command()
def inspect(source: Path, models: Path | None = None) -> None:
    for subject in find_subjects(Models(models), read_photo(source)):
        print(subject.face.box, subject.face.pose, label_scores(subject))


@app.command()
def attrs(models: Path | None = None) -> None:
    for edit in catalogue(Models(models)).values():
        print(json.dumps(asdict(edit)))


def main() -> None:
    try:
        app()
    except HieditError as error:
        print(f"hiedit: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
