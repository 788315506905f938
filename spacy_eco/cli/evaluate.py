"""`spacy-eco evaluate`: score an encoder on pairs of phrases or on held-out text."""

from __future__ import annotations

import runpy
import sys
from contextlib import ExitStack, redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import options as shared
from .options import argument, option
from .printing import json_line, print_columns

if TYPE_CHECKING:
    from gensim_eco import Encoder
    from gensim_eco.evaluation import Result, Score


def evaluate(
    model: str = argument('A model folder, "en", or FILE.py:NAME for an encoder of yours.'),
    data: list[Path] | None = argument("Files or folders of pairs, flips or idioms.", None),
    text: Path | None = option(
        None, "Text that the model was not trained on, as `train` reads it."
    ),
    format: shared.CorpusFormat | None = shared.FORMAT,
    text_field: str | None = shared.TEXT_FIELD,
    composition: str | None = shared.COMPOSITION,
    train: Path | None = option(None, "Labelled pairs to choose the threshold for accuracy on."),
    columns: str | None = option(
        None, "The two phrases and the score: headers, 2nd,3rd,5th or 2,3,5."
    ),
    encoding: str | None = shared.ENCODING,
    delimiter: str | None = shared.DELIMITER,
    sheet: str | None = shared.SHEET,
    resamples: int = option(1000, "Bootstrap resamples; 0 for no interval."),
    as_json: bool = option(False, "Print JSON, not columns.", "--json"),
) -> None:
    """Score a model on pairs of phrases or on held-out text.

    Each figure is times 100 and stands beside the order-blind mean of the same word vectors.

    Example: spacy-eco evaluate en pairs.tsv --columns 2nd,3rd,5th
    """
    from gensim_eco import evaluation
    from gensim_eco.files.folders import list_files

    from ..corpus.queries import as_phrase, held_out_passages

    if not data and text is None:
        raise ValueError("Give a file of scored or labelled pairs, or held-out text with --text.")
    if not data and (train or columns):
        raise ValueError("--train and --columns apply to files of pairs, and none was given.")
    if text is None and (format or text_field):
        raise ValueError("--format and --text-field apply to --text, which was not given.")
    for path in [*(data or []), text, train]:
        if path is not None:
            list_files(path)  # A mistyped name should not wait for the files before it.

    scoring: dict[str, Any] = {"composition": composition, "resamples": resamples}
    reading: dict[str, Any] = {"encoding": encoding, "delimiter": delimiter, "sheet": sheet}
    results = []
    # What a user's encoder prints must not end up inside the JSON.
    with redirect_stdout(sys.stderr), ExitStack() as cleanup:
        encoder = _load(model, cleanup)
        if data:
            split = partial(as_phrase, encoder)
            results += evaluation.evaluate(
                encoder, data, split=split, train=train, columns=columns, **reading, **scoring
            )
        if text is not None:
            passages = held_out_passages(
                encoder, text, format=format, text_field=text_field, **reading
            )
            results += evaluation.check_held_out(encoder, passages, **scoring)
    if as_json:
        print(json_line([result.to_dict() for result in results]))
    else:
        _print_results(results, intervals=resamples > 0)


def _load(model: str, cleanup: ExitStack) -> Encoder:
    """A model, or for FILE.py:NAME the encoder that the script leaves under that name."""
    from gensim_eco import Encoder

    from ..loading import load_model

    if model.endswith(".py") and not Path(model).is_dir():
        raise ValueError(f"Name the encoder that {model} makes, as in {model}:encoder.")
    script, _, name = model.rpartition(":")
    if not script.endswith(".py"):
        return load_model(model)
    # A script imports the modules beside it, as it does when Python runs it.
    folder = str(Path(script).resolve().parent)
    sys.path.insert(0, folder)
    cleanup.callback(sys.path.remove, folder)
    encoder = runpy.run_path(script).get(name)
    if isinstance(encoder, (str, type)) or not isinstance(encoder, Encoder):
        raise ValueError(
            f"{script} has no encoder called {name!r}. "
            "Assign that name an object whose encode(phrases) gives a matrix."
        )
    return encoder


def _print_results(results: list[Result], intervals: bool) -> None:
    def cells(score: Score, sign: str = "") -> list[str]:
        value = f"{score.value:{sign}.1f}"
        if not intervals:
            return [value]
        return [value, " to ".join(f"{bound:{sign}.1f}" for bound in score.interval or ())]

    interval = ["95% interval"] if intervals else []
    header = ["task", "metric", "rows", "coverage", "score", *interval, "mean", "lead", *interval]
    rows = [header]
    for result in results:
        coverage = "n/a" if result.coverage is None else f"{result.coverage:.1%}"
        figures = [*cells(result.score), f"{result.mean.value:.1f}", *cells(result.lead, "+")]
        rows.append([result.name, result.metric, f"{result.rows:,}", coverage, *figures])
    print_columns(rows, right=range(2, len(header)))
