"""Accuracy against identity, after figure 6 of "The GAN that Warped"."""

import io
from collections.abc import Sequence
from itertools import cycle, product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hiedit.training.evaluation.summary import Row, split_by
from hiedit.training.evaluation.trials import Trial

_BINS = 5


def accuracy_against_identity(rows: Sequence[Row], trials: Sequence[Trial]) -> bytes:
    """A PNG of one scorer's rows and trials, which must hold identity distances."""
    figure = Figure((13, 5), dpi=100, layout="constrained")
    by_strength, by_face = figure.subplots(1, 2, sharey=True)
    systems, lines = split_by(trials, lambda trial: trial.system), []
    styles = cycle(product(("o-", "s--"), range(10)))
    for (system, own), (line, colour) in zip(systems.items(), styles, strict=False):
        style = f"{line}C{colour}"
        lines.append(_strengths(by_strength, [row for row in rows if row.system == system], style))
        _faces(by_face, [trial for trial in own if trial.strength], style)
    by_strength.set(
        xlim=(0, 1), xlabel="Flip rate, at each strength (95% intervals)", ylabel="Identity distance"
    )
    by_face.set(xlim=(0, 1), xlabel="Scorer's probability of the asked label, for each edited face (1 s.d.)")
    for text in figure.legend(lines, list(systems), loc="outside right upper").get_texts():
        text.set_parse_math(False)
    figure.savefig(picture := io.BytesIO(), format="png")
    return picture.getvalue()


def _strengths(axes: Axes, rows: Sequence[Row], style: str) -> Line2D:
    pairs = [(row.flip_rate, row.identity_distance) for row in rows if row.edit is None]
    points = np.array([[(one.value, (one.high - one.low) / 2) for one in pair if one] for pair in pairs])
    (x, x_reach), (y, y_reach) = points.transpose(1, 2, 0)
    return axes.errorbar(x, y, y_reach, x_reach, style, elinewidth=0.6).lines[0]


def _faces(axes: Axes, trials: Sequence[Trial], style: str) -> None:
    probability = (1 + np.tanh(np.array([trial.after for trial in trials]) / 2)) / 2
    identity = np.array([trial.effects.identity for trial in trials], float)
    bins = np.minimum(probability * _BINS, _BINS - 1).astype(int)
    held = [bins == number for number in np.unique(bins)]
    x, y, spread = np.transpose(
        [(probability[at].mean(), identity[at].mean(), identity[at].std()) for at in held]
    )
    axes.errorbar(x, y, spread, fmt=style, elinewidth=0.6)
