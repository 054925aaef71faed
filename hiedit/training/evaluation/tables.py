"""A summary as Markdown."""

import re
from collections.abc import Sequence

from hiedit.training.evaluation.estimates import Estimate
from hiedit.training.evaluation.summary import Group, Row, Summary

_HEADS = ("System", "Scorer", "Strength")
# An underscore inside a word is no markup.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")


def report(summary: Summary) -> list[str]:
    """Its lines."""
    edits = list(dict.fromkeys(row.edit for row in summary.rows if row.edit))
    totals = [row for row in summary.rows if row.edit is None]
    counts = f"Pictures: {summary.pictures}. With a face: {summary.found}. Editable: {summary.editable}."
    flips = [
        [
            *_names(total),
            *_by_edit(summary.rows, total, edits, "flip_rate"),
            rate(total.flip_rate),
            str(total.faces),
        ]
        for total in totals
    ]
    lines = [f"{counts} Intervals are 95%."]
    lines += _table("Flip rate", [*_HEADS, *edits, "Mean", "Faces"], flips)
    heads = [
        "Success",
        "Identity distance",
        "Same person",
        "Pixel change",
        "Fréchet distance, scorer features",
    ]
    heads += ["Folded", "Stretch", "Detail kept"]
    lines += _table(
        "What else changes", [*_HEADS, *heads], [[*_names(row), *_effects(row)] for row in totals]
    )
    if summary.groups:
        heads = ["Group", "Pictures", "Found", "Editable", *_HEADS, *edits, "Success", "Flip rate"]
        lines += _table(
            "Success by group", heads, [row for group in summary.groups for row in _group(group, edits)]
        )
    return lines


def rate(estimate: Estimate | None) -> str:
    return f"{estimate.value:.1%} ({100 * estimate.low:.1f}–{100 * estimate.high:.1f})" if estimate else ""


def mean(estimate: Estimate | None, digits: int) -> str:
    return f"{estimate.value:.{digits}f} ± {estimate.high - estimate.value:.{digits}f}" if estimate else ""


def _share(estimate: Estimate | None, digits: int = 0) -> str:
    return f"{estimate.value:.{digits}%}" if estimate else ""


def _names(row: Row) -> list[str]:
    return [row.system, row.scorer, f"{row.strength:g}"]


def _by_edit(rows: Sequence[Row], total: Row, edits: Sequence[str], measure: str) -> list[str]:
    alike = {row.edit: getattr(row, measure) for row in rows if _names(row) == _names(total)}
    return [_share(alike.get(edit)) for edit in edits]


def _effects(row: Row) -> list[str]:
    frechet = row.frechet_scorer_features
    return [
        rate(row.success),
        mean(row.identity_distance, 3),
        rate(row.same_person),
        mean(row.pixel_change, 4),
        "" if frechet is None else f"{frechet:.1f}",
        _share(row.folded, 1),
        mean(row.stretch, 2),
        _share(row.detail_kept),
    ]


def _group(group: Group, edits: Sequence[str]) -> list[list[str]]:
    start = [f"{group.by} {group.name}".strip(), str(group.pictures), rate(group.found), rate(group.editable)]
    rows = [
        [
            *start,
            *_names(row),
            *_by_edit(group.rows, row, edits, "success"),
            rate(row.success),
            rate(row.flip_rate),
        ]
        for row in group.rows
        if row.edit is None
    ]
    return rows or [start]


def _table(title: str, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Padded, so that it also reads in a terminal. Columns with nothing in them are left out."""
    cells = [[*map(_as_text, row), *[""] * (len(heads) - len(row))] for row in (heads, *rows)]
    columns = [column for column in zip(*cells, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    head, *body = (f"| {' | '.join(map(str.ljust, row, widths))} |" for row in zip(*columns, strict=True))
    return ["", f"## {title}", "", head, f"|{'|'.join('-' * (width + 2) for width in widths)}|", *body]


def _as_text(cell: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(cell.split()))
