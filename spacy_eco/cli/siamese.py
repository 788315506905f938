"""`spacy-eco siamese`: train the Siamese network on paraphrase pairs."""

from __future__ import annotations

from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from ..progress import count_bar, fraction_bar
from . import options as shared
from .options import argument, option
from .terminal import note, print_columns

if TYPE_CHECKING:
    from ..siamese.encoder import Pairs, SiameseEncoder
    from ..siamese.pairs import PairReader


def _print_config(asked: bool) -> None:
    if asked:
        print(files("spacy_eco.siamese").joinpath("config.cfg").read_text("utf-8"), end="")
        raise typer.Exit


_PRINT_CONFIG = option(
    False,
    "Print a config for `spacy train`, and stop.",
    "--print-config",
    is_eager=True,
    callback=_print_config,
)


def siamese(
    base: str = argument("A model's folder, en, a GloVe or word2vec file, or a spaCy pipeline."),
    pairs: Path = argument("A file or folder of PPDB, a|||b, TSV, CSV or JSON Lines."),
    output: Path = argument("The folder to write."),
    architecture: str = option("residual", "Or paper_lstm or paper_mlp, with other defaults."),
    hidden: int | None = option(None, "The width of the inner layers.", shown=64),
    strength: float | None = option(None, "The share of the correction that applies.", shown=0.6),
    drift_weight: float | None = option(None, "How firmly it keeps near its base.", shown=1, min=0),
    dev: Path | None = option(None, "Pairs for stopping and the threshold.", shown="5% of PAIRS"),
    dev_min_score: float | None = option(
        None, "As --min-score, for --dev. No other filter applies."
    ),
    epochs: int | None = option(None, "Passes; more on few pairs.", shown="1 to 20", min=1),
    batch_size: int | None = option(None, "Pairs in an update.", shown=256, min=2),
    learn_rate: float | None = option(None, "The first learning rate.", shown=0.002),
    patience: int = option(2, "Stop after so many worse epochs.", min=1),
    seed: int = option(0, "The same seed gives the same model.", min=0),
    limit: int | None = option(None, "Use only the first pairs.", shown="all", min=1),
    min_score: float | None = option(None, "Keep pairs with at least this score."),
    max_cost: float | None = option(None, "Keep PPDB rules up to this -log p(a|b) - log p(b|a)."),
    entailment: list[str] | None = option(None, "Keep this PPDB 2.0 relation. May be repeated."),
    word_phrase: bool = option(False, "Keep pairs of one word and several.", "--word-phrase"),
    format: str | None = option(None, "ppdb, bars, tsv, csv or jsonl.", shown="the file tells"),
    header: bool | None = option(None, "Whether the first row holds names.", shown="it tells"),
    columns: str | None = option(None, "A,B or A,B,LABEL: names, or numbers from 0."),
    zero_is_similar: bool = option(
        False, "Read labels as the paper has them.", "--zero-is-similar"
    ),
    encoding: str | None = shared.ENCODING,
    force: bool = shared.FORCE,
    print_config: bool = _PRINT_CONFIG,
) -> None:
    """Tune word and phrase vectors on paraphrase pairs.

    A label of 1 or true means similar, and so does no label. The output holds its base vectors,
    and works with `similar`, `encode`, `index`, `evaluate` and `package`.

    Example: spacy-eco siamese en pairs.tsv my-siamese
    """
    from ..outputs import check_output_folder
    from ..siamese.encoder import SiameseEncoder
    from ..siamese.pairs import read_pairs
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
    filters: dict[str, Any] = {"max_cost": max_cost, "entailment": entailment or None}
    reader = read_pairs(pairs, min_score=min_score, word_phrase=word_phrase, **filters, **layout)
    dev_reader = read_pairs(dev, min_score=dev_min_score, **layout) if dev else None
    given = {"hidden": hidden, "strength": strength}
    sizes = {name: value for name, value in given.items() if value is not None}
    encoder = SiameseEncoder(base, architecture, seed=seed, **sizes)
    untrained = encoder.fingerprint
    try:
        with fraction_bar("Training") as move:
            encoder.fit(
                _read(encoder, reader, limit),
                epochs,
                dev=dev_reader and _read_dev(encoder, dev_reader),
                patience=patience,
                batch_size=batch_size,
                learn_rate=learn_rate,
                drift_weight=drift_weight,
                progress=lambda at: move(at.fraction, f"epoch {at.epoch}, loss {at.loss:.4f}"),
            )
    finally:
        if encoder.fingerprint != untrained:  # an interrupted run keeps its best epoch too
            encoder.export(output)
            note(f"Wrote the best epoch to {output}.")
    _print_history(encoder)


def _read(encoder: SiameseEncoder, reader: PairReader, limit: int | None) -> Pairs:
    from ..corpus.tokenizing import as_phrase

    with count_bar("Reading", "pairs") as bar:
        for a, b, similar in islice(reader, limit):
            bar.update()
            yield as_phrase(encoder, a), as_phrase(encoder, b), similar
    counts = reader.counts
    note(
        f"Read {counts['pairs']:,} pairs; {counts['filtered']:,} more were filtered out, and "
        f"{counts['nonterminal']:,} had nonterminals."
    )


def _read_dev(encoder: SiameseEncoder, reader: PairReader) -> Pairs:
    try:
        yield from _read(encoder, reader, None)
    except ValueError as error:
        hint = " For this file, that option is --dev-min-score." * ("`min_score`" in str(error))
        raise ValueError(f"Can't read the dev pairs. {error}{hint}") from None


def _print_history(encoder: SiameseEncoder) -> None:
    rows: list[tuple[object, ...]] = [("epoch", "loss", "dev accuracy", "dev AUC")]
    for at in encoder.history:
        loss = f"{at['loss']:.4f}" if "loss" in at else ""
        rows.append((at["epoch"], loss, f"{at['dev_accuracy']:.1%}", f"{at['dev_auc']:.4f}"))
    print_columns(rows, right=range(4))
    print(f"Pairs are similar below a distance of {encoder.threshold:.4f}.")
