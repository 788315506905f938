"""`spacy-eco siamese`: train the Siamese network on paraphrase pairs."""

from __future__ import annotations

from collections.abc import Iterator
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from ..progress import count_bar, fraction_bar
from . import options as shared
from .notes import note
from .options import argument, option
from .printing import print_columns

if TYPE_CHECKING:
    from ..siamese.encoder import Pairs, SiameseEncoder
    from ..siamese.pairs import PairReader

Pair = tuple[str | list[str], str | list[str], bool]

_MOST_CHECKED = 5000  # pairs of a training run; the check's time grows with their square
_MOST_NAMED = 5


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
    pairs: Path = argument("A file or folder of PPDB, a|||b, or a table in any format."),
    output: Path = argument("The folder to write."),
    glossary: bool = option(
        False, "Read each first side as its second, and train nothing.", "--glossary"
    ),
    architecture: str | None = option(
        None, "Or paper_lstm or paper_mlp, with other defaults.", shown="residual"
    ),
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
    early_stopping: bool = option(True, "Set dev pairs aside, and keep the best epoch."),
    seed: int | None = option(None, "The same seed gives the same model.", shown=0, min=0),
    limit: int | None = option(None, "Use only the first pairs.", shown="all", min=1),
    min_score: float | None = option(None, "Keep pairs with at least this score."),
    max_cost: float | None = option(None, "Keep PPDB rules up to this -log p(a|b) - log p(b|a)."),
    entailment: list[str] | None = option(None, "Keep this PPDB 2.0 relation. May be repeated."),
    word_phrase: bool = option(False, "Keep pairs of one word and several.", "--word-phrase"),
    format: str | None = option(None, "ppdb, bars, tsv, csv or jsonl.", shown="the file tells"),
    header: bool | None = option(None, "Whether the first row holds names.", shown="it tells"),
    columns: str | None = option(None, "A,B or A,B,LABEL: names, places as 2nd, or from 0."),
    zero_is_similar: bool = option(
        False, "Read labels as the paper has them.", "--zero-is-similar"
    ),
    encoding: str | None = shared.ENCODING,
    delimiter: str | None = shared.DELIMITER,
    sheet: str | None = shared.SHEET,
    index: bool = option(True, "Index the phrases of the base's index and of a glossary."),
    force: bool = shared.FORCE,
    print_config: bool = _PRINT_CONFIG,
) -> None:
    """Tune word and phrase vectors on paraphrase pairs.

    A label of 1 or true means similar, and so does no label. The output holds its base vectors,
    and works wherever a model does. A BASE that this command wrote is trained further. For
    abbreviations and other terms that must stick, give --glossary.

    Example: spacy-eco siamese en pairs.tsv my-siamese
    """
    from gensim_eco.paths import as_path

    from ..corpus.carrying import carried_index
    from ..loading import INDEX_FOLDER, siamese_over
    from ..outputs import check_output_folder, claim_folder
    from ..siamese.kind import KIND
    from ..siamese.pairs import read_pairs

    base_path = as_path(base)
    if output.exists() and base_path.exists() and output.samefile(base_path):
        raise ValueError(f"{output} is the base. Give another folder to write.")
    check_output_folder(output, KIND, force)
    claim_folder(output / INDEX_FOLDER)

    network = {"architecture": architecture, "hidden": hidden, "strength": strength}
    training: dict[str, Any] = {
        "epochs": epochs,
        "batch_size": batch_size,
        "learn_rate": learn_rate,
        "drift_weight": drift_weight,
    }
    training_options = _given({**network, **training, "dev": dev})
    if glossary and training_options:
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in training_options)
        raise ValueError(f"--glossary trains nothing. Leave out {flags}.")
    if dev_min_score is not None and dev is None:
        raise ValueError("--dev-min-score filters the pairs of --dev. Give both, or neither.")

    layout: dict[str, Any] = {
        "format": format,
        "header": header,
        "columns": _parsed_columns(columns),
        "zero_is_similar": zero_is_similar,
        "encoding": encoding,
        "delimiter": delimiter,
        "sheet": sheet,
    }
    filters: dict[str, Any] = {"max_cost": max_cost, "entailment": entailment or None}
    reader = read_pairs(pairs, min_score=min_score, word_phrase=word_phrase, **filters, **layout)
    dev_reader = read_pairs(dev, min_score=dev_min_score, **layout) if dev else None

    encoder = siamese_over(base, **_given({**network, "seed": seed}))
    untrained = encoder.fingerprint
    seen: list[Pair] = []
    if glossary:
        seen += _read(encoder, reader, limit)
        _write(encoder.add_glossary(seen), output, "the model")
    else:
        try:
            with fraction_bar("Training") as move:
                encoder.fit(
                    _remembered(_read(encoder, reader, limit), seen),
                    dev=_read_dev(encoder, dev_reader) if dev_reader else None,
                    patience=patience,
                    early_stopping=early_stopping,
                    progress=lambda step: move(
                        step.fraction, f"epoch {step.epoch}, loss {step.loss:.4f}"
                    ),
                    **training,
                )
        finally:
            if encoder.fingerprint != untrained:  # an interrupted run keeps an epoch too
                kept = "the best epoch" if early_stopping else "the last epoch"
                _write(encoder, output, kept)
        _print_history(encoder)
    if glossary or len(seen) <= _MOST_CHECKED:
        _print_learned(encoder, seen, glossary)

    if index:
        built = carried_index(base, encoder, _similar_sides(seen) if glossary else [])
        if built:
            built.export(output / INDEX_FOLDER)
            note(f"Indexed {len(built):,} phrases.")


def _parsed_columns(columns: str | None) -> list[str | int] | None:
    if columns is None:
        return None
    return [int(column) if column.strip().isdecimal() else column for column in columns.split(",")]


def _similar_sides(pairs: list[Pair]) -> list[str | list[str]]:
    sides = []
    for first, second, is_similar in pairs:
        if is_similar:
            sides += [first, second]
    return sides


def _write(encoder: SiameseEncoder, output: Path, what: str) -> None:
    from ..loading import save_model

    save_model(output, encoder.export)
    note(f"Wrote {what} to {output}.")


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _remembered(pairs: Iterator[Pair], seen: list[Pair]) -> Iterator[Pair]:
    """The same pairs. The first are noted in `seen`, with one too many if there are more."""
    for pair in pairs:
        if len(seen) <= _MOST_CHECKED:
            seen.append(pair)
        yield pair


def _read(encoder: SiameseEncoder, reader: PairReader, limit: int | None) -> Iterator[Pair]:
    from ..corpus.queries import as_phrase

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
        message = f"Can't read the dev pairs. {error}"
        if "`min_score`" in message:
            message += " For this file, that option is --dev-min-score."
        raise ValueError(message) from None


def _print_history(encoder: SiameseEncoder) -> None:
    rows: list[tuple[object, ...]] = [("epoch", "loss", "dev accuracy", "dev AUC")]
    for record in encoder.history:
        loss = f"{record['loss']:.4f}" if "loss" in record else ""  # epoch 0 has none
        accuracy = f"{record['dev_accuracy']:.1%}"
        rows.append((record["epoch"], loss, accuracy, f"{record['dev_auc']:.4f}"))
    print_columns(rows, right=range(4))
    print(f"Pairs are similar below a distance of {encoder.threshold:.4f}.")


def _print_learned(encoder: SiameseEncoder, pairs: list[Pair], glossary: bool) -> None:
    total = sum(1 for _, _, is_similar in pairs if is_similar)
    missed = encoder.missed(pairs)
    print(f"Learned {total - len(missed):,} of {total:,} pairs: the first side finds the second.")
    if missed and glossary:
        named = [f"{a} = {b}" for a, b in missed[:_MOST_NAMED]]
        if len(missed) > _MOST_NAMED:
            named.append("...")
        note(f"Not learned: {'; '.join(named)}")
    elif missed:
        note("If these are terms that must all stick, give --glossary.")
