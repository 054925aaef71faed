"""The commands and their help. Each imports its work only when it runs, so that help comes at once."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hiedit.cli import evaluate, options, train
from hiedit.cli.streams import write_stdout

if TYPE_CHECKING:
    from hiedit.cli.work import Run


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="hiedit", message="hiedit %(version)s")
def hiedit() -> None:
    """Believable face edits on full-size photos. Everything else comes back untouched.

    \b
    Examples:
      hiedit apply photo.jpg --attr big_nose --alpha 1.5
      hiedit apply shoot/ -o edited/ --recipe look.toml
      hiedit inspect group.jpg -o numbered.jpg
      hiedit preview photo.jpg --attr smiling -o sheet.png

    In the names of edits, left and right are the viewer's, as the photo is displayed.
    """


@hiedit.command()
@options.edits
@options.face("main: all that are at least a third as wide as the largest")
@options.box
@options.output("A file, a folder, or - for stdout. The default is NAME_edited beside each input.")
@click.option("--quality", type=click.IntRange(1, 100), metavar="N", help="Encode the whole picture anew.")
@click.option("--strip", is_flag=True, help="Keep only the metadata that the picture needs to display.")
@click.option(
    "--stretch-map",
    type=options.FILE,
    metavar="FILE",
    help="Also draw where the edit stretches (blue) and squashes (red).",
)
@options.batch
@options.models
@options.device
def apply(
    attr: tuple[str, ...],
    recipe_file: Path | None,
    alpha: float,
    face: str | None,
    quality: int | None,
    strip: bool,
    stretch_map: Path | None,
    **shared: Any,
) -> int:
    """Edit the faces in photos.

    \b
    Examples:
      hiedit apply photo.jpg --attr big_nose --alpha 1.5
      hiedit apply photo.tif --attr smiling=0.8 --attr nose_width=-0.3 -o out.tif
      hiedit apply group.jpg --attr smiling --face 2,3
      hiedit apply shoot/ --recursive -o edited/ --recipe look.toml --json
      hiedit apply - --attr smiling --format png < photo.jpg > smiling.png
    """
    run = _start("_edited", attr, **shared)
    from hiedit.cli import work

    return work.apply(run, attr, recipe_file, alpha, face, quality, strip, stretch_map)


@hiedit.command()
@options.box
@options.output("Draw the numbered faces into this file, folder, or - for stdout.")
@options.batch
@options.models
@options.device
def inspect(**shared: Any) -> int:
    """List the faces in photos, with box, pose and attribute scores.

    \b
    Examples:
      hiedit inspect group.jpg -o numbered.jpg
      hiedit inspect shoot/ --json
    """
    run = _start("", (), **shared)
    from hiedit.cli import work

    return work.inspect(run)


@hiedit.command()
@click.argument("photo", type=options.NAME)
@options.edits
@click.option("--strengths", metavar="X,Y,...", help="The columns. The default is -1,0,0.5,1,1.5,2.")
@options.face("the largest")
@options.box
@options.output("The sheet, or - for stdout. The default is NAME_preview beside the photo.")
@options.models
@options.device
def preview(
    photo: str,
    attr: tuple[str, ...],
    recipe_file: Path | None,
    alpha: float,
    strengths: str | None,
    face: str | None,
    **shared: Any,
) -> int:
    """Draw a sheet of one face across edits and strengths.

    \b
    Examples:
      hiedit preview photo.jpg --attr smiling --attr big_nose -o sheet.png
      hiedit preview photo.jpg --recipe look.toml --strengths 0,1,2
    """
    run = _start("_preview", attr, inputs=[photo], **shared)
    from hiedit.cli import work

    return work.preview(run, attr, recipe_file, alpha, strengths, face)


@hiedit.command()
@options.as_json
@options.models
def attrs(as_json: bool, models: Path | None) -> None:
    """List every edit, with its kind, range and meaning."""
    from hiedit.cli import work

    work.attrs(models, as_json)


@hiedit.command()
@options.as_json
@options.models
@options.device
def doctor(as_json: bool, models: Path | None, device: str) -> int:
    """Try the runtime, the models and the codecs, and say how to mend any fault."""
    from hiedit.cli.doctor import doctor

    return doctor(models, device, as_json)


hiedit.add_command(train.app)
hiedit.add_command(evaluate.evaluate)


@hiedit.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands, options and edits.

    \b
    Examples:
      eval "$(hiedit completion bash)"
      hiedit completion fish > ~/.config/fish/completions/hiedit.fish
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    script = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    write_stdout(script(hiedit, {}, "hiedit", "_HIEDIT_COMPLETE").source().encode())


def _start(ending: str, attr: tuple[str, ...], models: Path | None, device: str, **shared: Any) -> "Run":
    """Loads the networks on one core while the other imports the rest of hiedit."""
    # Imports hold the interpreter's lock, so the other thread could start no sooner if it made this one.
    import_module("hiedit.nets.network")
    from hiedit.edit import snake_case
    from hiedit.loading import load_in_background, networks_for, open_models

    opened = open_models(models, device)
    load_in_background(opened, networks_for(opened, [snake_case(one.partition("=")[0]) for one in attr]))
    from hiedit.cli.work import Run

    return Run.of(ending, models=opened, device=device, **shared)
