"""Splink on the historical people, with rules for their columns. It needs `pip install splink`."""

from __future__ import annotations

import argparse
import time
from pathlib import Path

import pandas as pd
import splink.comparison_library as comparisons
from records_data import COLUMNS, pairwise_figures, read_records
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

NAME = "people-historical"
THRESHOLDS = (0.9, 0.99)
SETTINGS = SettingsCreator(
    link_type="dedupe_only",
    blocking_rules_to_generate_predictions=[
        block_on("substr(first_name, 1, 3)", "substr(surname, 1, 4)"),
        block_on("surname", "dob"),
        block_on("first_name", "dob"),
        block_on("postcode_fake", "first_name"),
        block_on("postcode_fake", "surname"),
        block_on("dob", "birth_place"),
        block_on("substr(postcode_fake, 1, 3)", "dob"),
        block_on("substr(postcode_fake, 1, 3)", "first_name"),
        block_on("substr(postcode_fake, 1, 3)", "surname"),
        block_on("substr(first_name, 1, 2)", "substr(surname, 1, 2)", "substr(dob, 1, 4)"),
    ],
    comparisons=[
        comparisons.NameComparison("first_name"),
        comparisons.NameComparison("surname"),
        comparisons.DateOfBirthComparison("dob", input_is_string=True),
        comparisons.PostcodeComparison("postcode_fake"),
        comparisons.ExactMatch("birth_place").configure(term_frequency_adjustments=True),
        comparisons.ExactMatch("occupation").configure(term_frequency_adjustments=True),
    ],
)


def deduplicate(table: pd.DataFrame, threshold: float) -> tuple[pd.Series, float, float]:
    """Each row's group, and the CPU time and the wall time from a frame in memory to them."""
    people = table[["unique_id", *COLUMNS[NAME]]].replace("", None)

    cpu_start = time.process_time()
    wall_start = time.perf_counter()
    linker = Linker(DuckDBAPI().register(people), SETTINGS)
    sure = [block_on("first_name", "surname", "dob"), block_on("dob", "postcode_fake")]
    linker.training.estimate_probability_two_random_records_match(sure, recall=0.6)
    linker.training.estimate_u_using_random_sampling(max_pairs=5e6, seed=0)
    for rule in (block_on("first_name", "surname"), block_on("dob")):
        linker.training.estimate_parameters_using_expectation_maximisation(rule)
    predictions = linker.inference.predict(threshold_match_probability=0.5)
    clusters = linker.clustering.cluster_pairwise_predictions_at_threshold(
        predictions, threshold
    ).as_pandas_dataframe()
    cpu_seconds = time.process_time() - cpu_start
    wall_seconds = time.perf_counter() - wall_start

    groups = clusters.set_index("unique_id")["cluster_id"][table["unique_id"]]
    return groups, cpu_seconds, wall_seconds


def main(data: Path) -> None:
    table = read_records(data, NAME)
    for threshold in THRESHOLDS:
        groups, _, _ = deduplicate(table, threshold)
        f1, precision, recall = pairwise_figures(groups, table["cluster"])
        print(f"At {threshold}: F1 {f1:.1f}, precision {precision:.1f}, recall {recall:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    main(**vars(parser.parse_args()))
