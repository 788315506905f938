"""Printing benchmark results as Markdown."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from gensim_eco.evaluation import Score


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row appears as soon as it is ready, since some take minutes."""
    print(f"\n**{title}**\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def with_interval(score: Score, sign: str = "") -> str:
    """As in `48.2 (47.4 to 49.0)`; `sign="+"` marks a lead."""
    if score.interval is None:
        return f"{score.value:{sign}.1f}"
    return "{:{sign}.1f} ({:{sign}.1f} to {:{sign}.1f})".format(
        score.value, *score.interval, sign=sign
    )
