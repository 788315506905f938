"""Matching a Dask DataFrame, a partition at a time, against one copy of the right table a worker.

The weights are learnt here, from the same rows as if the table were in memory, so the answers are
the same too. Dask is an extra, and is imported only once a user has given one of its tables.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..encoder import Encoder
from .by_fields import SAMPLE
from .frame_table import FrameTable
from .jobs import MatchJob
from .joining import Joiner
from .records import Records, evenly_spaced
from .sides import Side


@dataclass
class _Matcher:
    """All that a worker needs. `on` and `within` are places among a partition's columns."""

    joiner: Joiner
    right: Any
    on: list[int]
    within: list[int]


def refuse_what_needs_all_rows(one_to_one: bool, labels: Any) -> None:
    """Refuse the options under which one row's answer depends on other rows."""
    if one_to_one or labels is not None:
        argument = "one_to_one" if one_to_one else "labels"
        raise ValueError(
            f"`{argument}` needs all the left rows at once, and a Dask DataFrame is matched a "
            "partition at a time. Give `left.compute()`, with only the columns that you need."
        )


def matched(left: Any, side: Side, right: FrameTable, job: MatchJob, encoder: Encoder) -> Any:
    """The lazy result. `side` has the columns of `left`, and no rows."""
    import dask
    import dask.dataframe

    sample = _sample(left, side) if len(side.on) > 1 else side.no_records()
    matcher = _Matcher(job.joiner(encoder, sample), right.as_pandas(), side.on, side.within)
    shared = _shared(matcher)
    pieces = [dask.delayed(_match_partition)(piece, shared) for piece in left.to_delayed()]
    meta = _match_partition(left._meta, matcher)
    divisions = left.divisions if left.known_divisions else None
    # Dask would turn every column of Python objects into text.
    with dask.config.set({"dataframe.convert-string": False}):
        return dask.dataframe.from_delayed(pieces, meta, divisions)


def _shared(matcher: _Matcher) -> Any:
    """The matcher as one piece of data that all tasks name, so that a worker gets it once."""
    import dask
    from distributed import get_client

    try:
        client = get_client()
    except ValueError:  # Dask's own threads will do the work
        return dask.delayed(matcher, traverse=False)
    return client.scatter([matcher], broadcast=True, hash=False)[0]


def _match_partition(partition: Any, matcher: _Matcher) -> Any:
    table = FrameTable(partition, "left")
    records = Side.checked(table, matcher.on, matcher.within).records()
    return table.with_output(matcher.joiner.join(records), FrameTable(matcher.right, "right"))


def _sample(left: Any, side: Side) -> Records:
    """What `Side.sample` would give. This reads the table twice."""
    import dask

    pieces = left.to_delayed()
    lengths = dask.compute(*map(dask.delayed(len), pieces))
    rows = evenly_spaced(sum(lengths), SAMPLE)
    starts = np.cumsum([0, *lengths])
    rows_of_pieces = np.split(rows, np.searchsorted(rows, starts[1:-1]))
    tasks = [
        dask.delayed(_records_of)(piece, own_rows - start, side.on, side.within)
        for piece, own_rows, start in zip(pieces, rows_of_pieces, starts[:-1], strict=True)
    ]
    sample = side.no_records()
    for records in dask.compute(*tasks):
        sample.extend(records)
    return sample


def _records_of(partition: Any, rows: np.ndarray, on: list[int], within: list[int]) -> Records:
    return Side(FrameTable(partition.iloc[rows], "left"), on, within).records()
