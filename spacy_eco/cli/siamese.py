"""`spacy-eco siamese`: train the Siamese network on paraphrase pairs."""

from __future__ import annotations

from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .encoders import as_phrase
from .outputs import Force, check_output_folder
from .terminal import fraction_bar, note, print_table, progress_bar

if TYPE_CHECKING:
    from ..siamese import SiameseEncoder
    from ..siamese.fitting import Progress
    from ..siamese.pairs import PairReader

_BY_ARCHITECTURE = "Its default depends on the architecture."


def _print_config(asked: bool) -> None:
    if asked:
        print(files("spacy_eco.siamese").joinpath("config.cfg").read_text("utf-8"), end="")
        raise typer.Exit


def siamese(
    base: Annotated[
        str,
        typer.Argument(
            help="Word vectors: a folder written by `train`, en, a GloVe or word2vec file, or a "
            "spaCy pipeline."
        ),
    ],
    pairs: Annotated[
        Path, typer.Argument(help="A file or folder of PPDB, a|||b, TSV, CSV or JSON Lines.")
    ],
    output: Annotated[Path, typer.Argument(help="The folder to write.")],
    architecture: Annotated[
        str, typer.Option(help="residual, paper_lstm or paper_mlp.")
    ] = "residual",
    hidden: Annotated[int | None, typer.Option(help="The width of the inner layers.")] = None,
    strength: Annotated[
        float | None, typer.Option(help="How much of residual's correction applies, up to 1.")
    ] = None,
    drift_weight: Annotated[
        float | None, typer.Option(min=0, help="How firmly residual is held near its base.")
    ] = None,
    dev: Annotated[
        Path | None, typer.Option(help="Pairs for stopping and the threshold; else 5% of PAIRS.")
    ] = None,
    dev_min_score: Annotated[
        float | None, typer.Option(help="As --min-score, for --dev. Other filters leave it whole.")
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help=_BY_ARCHITECTURE)] = None,
    batch_size: Annotated[int | None, typer.Option(min=2, help=_BY_ARCHITECTURE)] = None,
    learn_rate: Annotated[float | None, typer.Option(help=_BY_ARCHITECTURE)] = None,
    patience: Annotated[int, typer.Option(min=1, help="Stop after so many worse epochs.")] = 2,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same model.")] = 0,
    limit: Annotated[int | None, typer.Option(min=1, help="Use only the first pairs.")] = None,
    min_score: Annotated[
        float | None, typer.Option(help="Keep pairs with at least this score.")
    ] = None,
    max_cost: Annotated[
        float | None, typer.Option(help="Keep PPDB rules up to this -log p(a|b) - log p(b|a).")
    ] = None,
    entailment: Annotated[
        list[str] | None, typer.Option(help="Keep this PPDB 2.0 relation. May be repeated.")
    ] = None,
    word_phrase: Annotated[
        bool, typer.Option("--word-phrase", help="Keep pairs of one word and several.")
    ] = False,
    format: Annotated[
        str | None, typer.Option(help="ppdb, bars, tsv, csv or jsonl; else the first line tells.")
    ] = None,
    header: Annotated[
        bool | None, typer.Option(help="Whether the first row holds names; else usual ones tell.")
    ] = None,
    columns: Annotated[
        str | None, typer.Option(help="A,B or A,B,LABEL: names, or numbers from 0.")
    ] = None,
    zero_is_similar: Annotated[
        bool, typer.Option("--zero-is-similar", help="Read labels as the paper writes them.")
    ] = False,
    encoding: Annotated[str | None, typer.Option(help="Of the pairs, if not UTF-8.")] = None,
    force: Force = False,
    print_config: Annotated[
        bool,
        typer.Option(
            "--print-config",
            is_eager=True,
            callback=_print_config,
            help="Print a config for `spacy train`, and stop.",
        ),
    ] = False,
) -> None:
    """Tune word and phrase vectors on paraphrase pairs.

    A label of 1 or true means similar, and so does no label. The output holds its base vectors,
    and works with `similar`, `encode`, `index`, `evaluate` and `package`.
    """
    from ..siamese import SiameseEncoder, read_pairs
    from ..siamese.projection import KIND

    check_output_folder(output, KIND, force)
    if dev_min_score is not None and dev is None:
        raise ValueError("--dev-min-score filters the pairs of --dev. Give both, or neither.")
    layout: dict[str, Any] = {
        "format": format,
        "header": header,
        "columns": columns and [int(c) if c.strip().isdecimal() else c for c in columns.split(",")],
        "zero_is_similar": zero_is_similar,
        "encoding": encoding,
    }
    reader = read_pairs(
        pairs,
        min_score=min_score,
        max_cost=max_cost,
        entailment=entailment or None,
        word_phrase=word_phrase,
        **layout,
    )
    dev_reader = read_pairs(dev, min_score=dev_min_score, **layout) if dev else None
    given = {"hidden": hidden, "strength": strength}
    sizes = {name: value for name, value in given.items() if value is not None}
    encoder = SiameseEncoder(base, architecture, seed=seed, **sizes)
    untrained = encoder.fingerprint
    try:
        with fraction_bar("Training") as bar:

            def show(progress: Progress) -> None:
                bar.set_postfix_str(f"epoch {progress.epoch}, loss {progress.loss:.4f}", False)
                bar.update(progress.fraction - bar.n)

            encoder.fit(
                _read(encoder, reader, limit),
                epochs,
                dev=dev_reader and _read_dev(encoder, dev_reader),
                patience=patience,
                batch_size=batch_size,
                learn_rate=learn_rate,
                drift_weight=drift_weight,
                progress=show,
            )
    finally:
        if encoder.fingerprint != untrained:  # an interrupted run keeps its best epoch too
            encoder.export(output)
            note(f"Wrote the best epoch to {output}.")
    _print_history(encoder)


def _read(encoder: SiameseEncoder, reader: PairReader, limit: int | None) -> Any:
    with progress_bar("Reading", unit=" pairs", unit_scale=True, leave=False) as bar:
        for a, b, similar in islice(reader, limit):
            bar.update()
            yield as_phrase(encoder, a), as_phrase(encoder, b), similar
    counts = reader.counts
    note(
        f"Read {counts['pairs']:,} pairs; {counts['filtered']:,} more were filtered out, and "
        f"{counts['nonterminal']:,} had nonterminals."
    )


def _read_dev(encoder: SiameseEncoder, reader: PairReader) -> Any:
    try:
        yield from _read(encoder, reader, None)
    except ValueError as error:
        raise ValueError(str(error).replace("`min_score`", "--dev-min-score")) from None


def _print_history(encoder: SiameseEncoder) -> None:
    rows = [
        (
            epoch["epoch"],
            f"{epoch['loss']:.4f}" if "loss" in epoch else "",
            f"{epoch['dev_accuracy']:.1%}",
            f"{epoch['dev_auc']:.4f}",
        )
        for epoch in encoder.history
    ]
    print_table([("epoch", "loss", "dev accuracy", "dev AUC"), *rows], right=range(4))
    print(f"Pairs are similar below a distance of {encoder.threshold:.4f}.")
