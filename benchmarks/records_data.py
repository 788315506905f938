"""The tables of the record benchmarks, and their score. Splink's script needs nothing else."""

from __future__ import annotations

import csv
from pathlib import Path

import pandas as pd

COLUMNS = {
    "people-febrl4": [
        "given_name",
        "surname",
        "street_number",
        "address_1",
        "address_2",
        "suburb",
        "postcode",
        "state",
        "date_of_birth",
    ],
    "chicago-sites": ["name", "address", "zip", "phone"],
    "people-historical": [
        "first_name",
        "surname",
        "dob",
        "birth_place",
        "postcode_fake",
        "occupation",
    ],
}


def read_records(data: Path, name: str) -> pd.DataFrame:
    """A table of `records/`, with every cell as text."""
    path = data / "records" / f"{name}.tsv.xz"
    return pd.read_csv(path, sep="\t", dtype=str, quoting=csv.QUOTE_NONE, keep_default_na=False)


def pairwise_figures(groups: pd.Series, truth: pd.Series) -> list[float]:
    """F1, precision and recall over the pairs of rows that share a group, in percent."""
    both = pd.DataFrame({"group": groups.to_numpy(), "truth": truth.to_numpy()})

    def pairs(*columns: str) -> int:
        sizes = both.value_counts(list(columns))
        return int((sizes * (sizes - 1) // 2).sum())

    right = 100 * pairs("group", "truth")
    found = max(pairs("group"), 1)
    return [2 * right / (found + pairs("truth")), right / found, right / pairs("truth")]
