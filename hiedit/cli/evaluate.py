"""`hiedit evaluate`. Its work is imported only once it runs."""

from pathlib import Path

import click

from hiedit.cli.options import FILE
from hiedit.cli.streams import print_result
from hiedit.cli.train import overwrite_option, refuse_to_replace, tracking, with_train_extra
from hiedit.errors import UsageError


@click.command()
@click.argument("data", type=FILE)
@click.option(
    "--scorer", type=FILE, multiple=True, required=True, metavar="DIR", help="An exported scorer. Repeats."
)
@click.option("--models", type=FILE, multiple=True, metavar="DIR", help="A model folder to measure. Repeats.")
@click.option("--shipped", is_flag=True, help="Measure the shipped models beside those of --models.")
@click.option(
    "--attr", "-a", multiple=True, metavar="NAME", help="An edit. By default, all that the scorer knows."
)
@click.option("--strengths", default="1,2", show_default=True, metavar="X,Y,...", help="Tried besides 0.")
@click.option(
    "--faces",
    type=click.IntRange(min=1),
    default=100,
    show_default=True,
    metavar="N",
    help="Pictures to sample, or for each group.",
)
@click.option("--split", type=click.Choice(["test", "validation", "all"]), help="By default, a held-out one.")
@click.option(
    "--on", type=click.Choice(["photo", "crop"]), default="photo", help="crop runs the bare networks."
)
@click.option("--recognizer", type=FILE, metavar="DIR", help="Holds dlib's recognition model, for identity.")
@click.option("--groups", type=FILE, metavar="FILE", help="A CSV of pictures and their groups, such as ages.")
@click.option("--by", multiple=True, metavar="COLUMN", help="A column of --groups. Repeats. By default, all.")
@click.option("--output", "-o", type=FILE, metavar="DIR", help="Also write the figures, a plot and sheets.")
@overwrite_option
@click.option("--jobs", "-j", type=click.IntRange(min=1), metavar="N", help="Pictures at once.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, not the tables.")
def evaluate(
    data: Path,
    scorer: tuple[Path, ...],
    models: tuple[Path, ...],
    shipped: bool,
    attr: tuple[str, ...],
    strengths: str,
    faces: int,
    split: str | None,
    on: str,
    recognizer: Path | None,
    groups: Path | None,
    by: tuple[str, ...],
    output: Path | None,
    overwrite: bool,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Measure edits on the held-out faces of a labelled folder. Needs the `train` extra.

    \b
    Examples:
      hiedit train start faces.npz -o runs/judge --network scorer
      hiedit train export runs/judge -o judge
      hiedit evaluate portraits/ --models my_models --scorer judge -o report/
    """
    if by and not groups:
        raise UsageError("--by names a column of --groups, which is missing")
    try:
        amounts = [float(part) for part in strengths.split(",")]
    except ValueError:
        raise UsageError(f"strengths are numbers such as 1,1.5,2, not {strengths!r}") from None
    with with_train_extra() as progress:
        from hiedit.threads import default_threads
        from hiedit.training.evaluation import request, results, sample, tables

        folders = [None, *models] if shipped or not models else models
        plan = request.plan_of(folders, scorer, attr, amounts, on == "crop", recognizer)
        if groups:
            pictures = sample.sample_by_group(data, groups, by, split, faces)
        else:
            pictures = sample.sample(data, split, faces)
        if output:
            for name in results.file_names(plan):
                refuse_to_replace(output / name, overwrite)
            output.mkdir(parents=True, exist_ok=True)
        found = results.evaluate(plan, pictures, jobs or default_threads(), tracking(progress, "Measuring"))
        progress.stop()
        try:
            if output:
                found.write(output)
        finally:
            for line in [found.as_json()] if as_json else tables.report(found.summary):
                print_result(line)
