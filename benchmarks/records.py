"""How well `dedupe_table` and `match_tables` do on real tables, given only their columns."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from cache import argument_parser
from records_data import COLUMNS, pairwise_figures, read_records
from reporting import print_table

from gensim_eco import dedupe_table, load_vectors, match_tables

MAGELLAN = ["Beer", "Fodors-Zagats", "iTunes-Amazon", "DBLP-ACM"]
GIVEAWAYS = ["class"]  # Fodors-Zagats numbers its restaurants
FIGURES = ["F1", "precision", "recall"]


def grouping_rows(data: Path, model: object) -> Iterator[list[object]]:
    for name, columns in COLUMNS.items():
        table = read_records(data, name)
        groups = dedupe_table(table[columns], columns, model=model)["group"]
        yield [name, f"{len(table):,}", *pairwise_figures(groups, table["cluster"])]


def magellan_row(pairs: pd.DataFrame, model: object) -> list[float]:
    """F1 on the test pairs, without labels and with the training pairs as labels.

    The tables are the different records of all pairs. A test pair counts as found if its right
    record is its left one's match among all right records.
    """
    pairs = pairs.assign(left=pd.factorize(pairs["a"])[0], right=pd.factorize(pairs["b"])[0])
    left = pd.DataFrame(map(json.loads, pairs["a"].unique()))
    right = pd.DataFrame(map(json.loads, pairs["b"].unique()))
    on = [column for column in left.columns if column not in GIVEAWAYS]
    left = left[on].assign(row=range(len(left)))
    right = right[on].assign(row=range(len(right)))

    # A pair that is listed twice counts once, and is no label if it is tested.
    pairs = pairs.sort_values("split", kind="stable").drop_duplicates(["left", "right"])
    test = pairs[pairs["split"] == "test"]
    train = pairs[pairs["split"] == "train"]
    # A row has one match.
    train = train[(train["label"] == "0") | ~train.duplicated(["left", "label"])]
    labels = left.iloc[train["left"]].assign(
        match=right[on[0]].iloc[train["right"]].to_numpy(),
        match_row=train["right"].to_numpy(),
        correct=train["label"].to_numpy(),
    )

    scores = []
    for given in (None, labels):
        matches = match_tables(left, right, on, labels=given, model=model)["match_row"].fillna(-1)
        is_found = matches.to_numpy()[test["left"]] == test["right"]
        is_match = test["label"] == "1"
        scores.append(200 * (is_found & is_match).sum() / (is_found.sum() + is_match.sum()))
    return scores


def main(data: Path, **_: object) -> None:
    model = load_vectors("en")
    print_table("Grouping", ["table", "rows", *FIGURES], grouping_rows(data, model))
    pairs = read_records(data, "magellan-records")
    rows = ([name, *magellan_row(pairs[pairs["dataset"] == name], model)] for name in MAGELLAN)
    print_table("Matching, F1", ["table", "no labels", "training labels"], rows)


if __name__ == "__main__":
    main(**vars(argument_parser(__doc__).parse_args()))
