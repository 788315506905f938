"""The time and the memory of `spacy-eco dedupe`, from its start to the written file.

Splink takes turns with it, and is timed without its imports and without any file.
"""

from __future__ import annotations

import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pandas as pd
import records_splink
from cache import argument_parser
from matching_data import with_a_slip
from records_data import COLUMNS, pairwise_figures, read_records
from reporting import print_table
from timing import REPEATS, in_new_process, median_rows

MADE_UP = ["first_name", "surname", "dob", "birth_place", "postcode_fake"]
COPIES = [1, 1, 1, 2, 3]  # how often a person is listed, each as likely
SLIPS = 0.15  # of a copy's cells
GAPS = 0.05


def made_up_people(real: pd.DataFrame, size: int) -> pd.DataFrame:
    """People whose cells are drawn from those of real ones. Their copies have slips and gaps."""
    chance = random.Random(0)
    values = [[cell for cell in real[column] if len(cell) > 2] for column in MADE_UP]
    rows = []
    while len(rows) < size:
        cluster = len(rows)
        person = [chance.choice(cells) for cells in values]
        rows.append([cluster, *person])
        for _ in range(chance.choice(COPIES) - 1):
            rows.append([cluster, *(miscopied(cell, chance) for cell in person)])
    chance.shuffle(rows)
    return pd.DataFrame(rows[:size], columns=["cluster", *MADE_UP])


def miscopied(cell: str, chance: random.Random) -> str:
    if chance.random() < GAPS:
        return ""
    return with_a_slip(cell, chance) if chance.random() < SLIPS else cell


def run(table: pd.DataFrame, columns: list[str]) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.csv")
        output = Path(folder, "out.csv")
        table[columns].to_csv(source, index=False)
        flags = [part for column in columns for part in ("--on", column)]
        start = time.perf_counter()
        command = [sys.executable, "-m", "spacy_eco", "dedupe", source, *flags, "-o", output]
        _, _, usage = os.wait4(subprocess.Popen(command).pid, 0)
        seconds = time.perf_counter() - start
        groups = pd.read_csv(output, usecols=["group"])["group"]
    f1, _, _ = pairwise_figures(groups, table["cluster"])
    gigabytes = usage.ru_maxrss * 1024 / 1e9
    return [len(table), usage.ru_utime + usage.ru_stime, seconds, gigabytes, f1]


def run_splink(table: pd.DataFrame) -> list[float]:
    """The same figures, at the threshold that suits Splink best."""
    groups, cpu_seconds, seconds = records_splink.deduplicate(table, max(records_splink.THRESHOLDS))
    f1, _, _ = pairwise_figures(groups, table["cluster"])
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return [len(table), cpu_seconds, seconds, gigabytes, f1]


def main(data: Path, rows: int, **_: object) -> None:
    real = read_records(data, "people-historical")

    runs = {
        "people-historical": partial(run, real, COLUMNS["people-historical"]),
        "the same, by Splink": partial(in_new_process, run_splink, real),
    }
    medians = median_rows(runs, REPEATS)
    # The large table comes last, as a child's peak of memory starts from its parent's.
    if rows:
        made_up = partial(run, made_up_people(real, rows), MADE_UP)
        medians |= median_rows({"made-up people": made_up}, REPEATS)
    results = ([name, *row] for name, row in medians.items())
    print_table("dedupe", ["table", "rows", "CPU, s", "wall, s", "memory, GB", "F1"], results)


if __name__ == "__main__":
    parser = argument_parser(__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the made-up table")
    main(**vars(parser.parse_args()))
