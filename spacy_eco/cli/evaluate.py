"""`spacy-eco evaluate`: score an encoder on pairs of phrases or on held-out text."""

from __future__ import annotations

import runpy
import sys
from collections.abc import Iterator
from contextlib import ExitStack, redirect_stdout
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .encoders import as_phrase, load_encoder, model_meta
from .options import Format, TextField
from .terminal import json_line, print_table

if TYPE_CHECKING:
    from gensim_eco.evaluation import Result, Score


def evaluate(
    model: Annotated[
        str, typer.Argument(help='A model folder, "en", or FILE.py:NAME for an encoder of yours.')
    ],
    data: Annotated[
        list[Path] | None,
        typer.Argument(help="Files or folders of scored or labelled pairs, or of benchmarks."),
    ] = None,
    text: Annotated[
        Path | None,
        typer.Option(
            help="Text that the model was not trained on, in a format that `train` reads."
        ),
    ] = None,
    format: Format = None,
    text_field: TextField = None,
    composition: Annotated[
        str | None, typer.Option(help="Score this composition instead of the model's own.")
    ] = None,
    train: Annotated[
        Path | None, typer.Option(help="Labelled pairs to choose the threshold for accuracy on.")
    ] = None,
    columns: Annotated[
        str | None,
        typer.Option(help="The two phrases and the score, by header or number, as in 2,3,5."),
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="The files' encoding, if not UTF-8.")] = None,
    resamples: Annotated[int, typer.Option(help="Bootstrap resamples; 0 for no interval.")] = 1000,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
) -> None:
    """Score a model on pairs of phrases or on held-out text.

    Each figure is times 100 and stands beside the order-blind mean of the same word vectors.
    """
    from gensim_eco import evaluation
    from gensim_eco.io.text import list_files

    if not data and text is None:
        raise ValueError("Give a file of scored or labelled pairs, or held-out text with --text.")
    if not data and (train or columns):
        raise ValueError("--train and --columns apply to files of pairs, and none was given.")
    if text is None and (format or text_field):
        raise ValueError("--format and --text-field apply to --text, which was not given.")
    for path in [*(data or []), *filter(None, [text, train])]:
        list_files(path)  # A mistyped name should not wait for the files before it.
    shared: dict[str, Any] = {"composition": composition, "resamples": resamples}
    results = []
    # What a user's encoder prints must not end up inside the JSON.
    with redirect_stdout(sys.stderr), ExitStack() as cleanup:
        encoder = _load(model, cleanup)
        if data:
            split = partial(as_phrase, encoder)
            results += evaluation.evaluate(
                encoder,
                data,
                train=train,
                columns=columns,
                encoding=encoding,
                split=split,
                **shared,
            )
        if text is not None:
            passages = _passages(
                encoder, text, format.value if format else None, text_field, encoding
            )
            results += evaluation.check_held_out(encoder, passages, **shared)
    if as_json:
        print(json_line([result.to_dict() for result in results]))
    else:
        _print_results(results, intervals=resamples > 0)


def _load(model: str, cleanup: ExitStack) -> Any:
    if model.endswith(".py") and not Path(model).is_dir():
        raise ValueError(f"Name the encoder that {model} makes, as in {model}:encoder.")
    script, _, name = model.rpartition(":")
    if not script.endswith(".py"):
        return load_encoder(model)
    # A script imports the modules beside it, as it does when Python runs it.
    sys.path.insert(0, folder := str(Path(script).resolve().parent))
    cleanup.callback(sys.path.remove, folder)
    encoder = runpy.run_path(script).get(name)
    if isinstance(encoder, (str, type)) or not callable(getattr(encoder, "encode", None)):
        raise ValueError(
            f"{script} has no encoder called {name!r}. "
            "Assign that name an object whose encode(phrases) gives a matrix."
        )
    return encoder


def _passages(
    encoder: Any, path: Path, format: str | None, field: str | None, encoding: str | None
) -> Iterator[str | list[str]]:
    from gensim_eco.io.text import list_files

    from ..corpus.readers import TextOptions, read_passages

    tokenized = bool(model_meta(encoder).get("training", {}).get("tokenized"))
    options = TextOptions(tokenized=tokenized, format=format, text_field=field, encoding=encoding)
    for file in list_files(path):
        for passage in read_passages(file, options):
            yield as_phrase(encoder, passage) if isinstance(passage, str) else passage.words


def _print_results(results: list[Result], intervals: bool) -> None:
    def cells(score: Score, sign: str = "") -> list[str]:
        bounds = " to ".join(f"{bound:{sign}.1f}" for bound in score.interval or ())
        return [f"{score.value:{sign}.1f}", bounds] if intervals else [f"{score.value:{sign}.1f}"]

    interval = ["95% interval"] if intervals else []
    header = ["task", "metric", "rows", "coverage", "score", *interval, "mean", "lead", *interval]
    rows = [
        [
            result.name,
            result.metric,
            f"{result.rows:,}",
            "n/a" if result.coverage is None else f"{result.coverage:.1%}",
            *cells(result.score),
            f"{result.mean.value:.1f}",
            *cells(result.lead, "+"),
        ]
        for result in results
    ]
    print_table([header, *rows], right=range(2, len(header)))
