"""`match_tables` and `dedupe_table`: the two jobs for tables in memory."""

from collections.abc import Sequence
from typing import Any

from narwhals.dependencies import is_dask_dataframe

from ..encoder import Encoder
from ..files.cells import as_text
from ..opening import as_encoder
from ..paths import PathLike
from . import partitions
from .frame_table import FrameTable
from .jobs import DedupeJob, MatchJob
from .records import Progress
from .settings import Settings
from .sides import Side, check_as_many, places_of

Columns = str | Sequence[str]


def match_tables(
    left: Any,
    right: Any,
    on: Columns,
    right_on: Columns | None = None,
    *,
    within: Columns | None = None,
    right_within: Columns | None = None,
    one_to_one: bool = False,
    labels: Any = None,
    explain: bool = False,
    threshold: float = 0.5,
    topn: int = 1,
    model: Encoder | PathLike = "en",
    workers: int | None = None,
    progress: Progress | None = None,
) -> Any:
    """Join each row of one table to its match in another, by one column or by several.

    Args:
        left: a pandas, polars or Arrow table, or a Dask DataFrame.
        right: the table to search, which must be in memory.
        on: the column or columns to compare.
        right_on: those of `right`, in the same order, if they have other names.
        within: columns on which two rows must agree to be compared.
        right_within: those of `right`, if they have other names.
        one_to_one: whether each right row is used once at most.
        labels: an earlier result, or a list of them, with a column `correct` of yes or no, or
            with changed matches. They are obeyed, and learnt from.
        explain: whether to add the reason, each column's score and the runner-up.
        threshold: the lowest score that is a match, from 0 to 1.
        topn: the most matches for a row, each on a line, up to 1,000.
        model: a name such as "en" or "xx", a model's folder, or any `Encoder`.
        workers: how many threads to use. The default is one for each core.
        progress: is passed the share that is done, from 0 to 1.

    Returns:
        A table of the same kind as `left`, with its rows, index and columns. Added are `match`,
        `score`, each other column of `right` with `match_` before its name, and `fingerprint`, by
        which a review's changes are known. A named index of `right` counts as a column.

    >>> import pandas as pd
    >>> orders = pd.DataFrame({"item": ["asprin 80 mg", "hose"], "brand": ["Bayer", "Gardena"]})
    >>> products = pd.DataFrame({"name": ["Aspirin 80mg"], "maker": ["Bayer AG"], "sku": [7]})
    >>> match_tables(orders, products, ["item", "brand"], ["name", "maker"])["match_sku"].tolist()
    [7, <NA>]
    """
    if is_dask_dataframe(right):
        raise TypeError(
            "`right` is a Dask DataFrame, but every left row is looked for among all of its rows. "
            "Give `right.compute()`, or swap the tables: only `left` may be one."
        )
    is_lazy = is_dask_dataframe(left)
    if is_lazy:
        partitions.refuse_what_needs_all_rows(one_to_one, labels)
        workers = workers or 1  # the cluster has threads of its own
    settings = Settings(threshold, topn, one_to_one, explain=explain, workers=workers)
    right_on = on if right_on is None else right_on
    right_within = within if right_within is None else right_within
    check_as_many(_listed(on), _listed(right_on), "on")
    check_as_many(_listed(within), _listed(right_within), "within")

    left_table = FrameTable(left._meta if is_lazy else left, "left")
    right_table = FrameTable.with_named_index(right, "right")
    if not left_table.frame.implementation.is_pandas():
        right_table.refuse_mixed_columns()
    left_side = _side(left_table, on, within)
    right_side = _side(right_table, right_on, right_within, prefix="right_")
    job = MatchJob(left_side, right_side, _reviews(labels), settings)
    if is_lazy:
        return partitions.matched(left, left_side, right_table, job, as_encoder(model))
    output = job.run(as_encoder(model), progress or _ignore)
    return left_table.with_output(output, right_table)


def dedupe_table(
    table: Any,
    on: Columns,
    *,
    within: Columns | None = None,
    keep_one: bool = False,
    labels: Any = None,
    explain: bool = False,
    threshold: float = 0.5,
    model: Encoder | PathLike = "en",
    workers: int | None = None,
    progress: Progress | None = None,
) -> Any:
    """Find the rows of a table that are the same thing, by one column or by several.

    Args:
        table: a pandas, polars or Arrow table.
        on: the column or columns to compare.
        within: columns on which two rows must agree to be compared.
        keep_one: whether to keep only each group's representative.
        labels: an earlier result, or a list of them, with a column `correct` of yes or no, or
            with changed groups. They are obeyed, and learnt from.
        explain: whether to add the reason, each column's score and the runner-up.
        threshold: how sure it must be to join two groups, from 0 to 1.
        model: a name such as "en" or "xx", a model's folder, or any `Encoder`.
        workers: how many threads to use. The default is one for each core.
        progress: is passed the share that is done, from 0 to 1.

    Returns:
        A table of the same kind, with its rows, index and columns. Added are `group`, which
        duplicates share, `group_size`, the row's `score` against its group's `representative`,
        that one's place from 0, `representative_row`, and `fingerprint`, by which a review's
        changes are known.

    >>> import pandas as pd
    >>> people = pd.DataFrame(
    ...     {"name": ["John Smith", "Mary Smith", "Smith, John"], "zip": [60612, 60612, 60612]}
    ... )
    >>> dedupe_table(people, ["name", "zip"])["group"].tolist()
    [0, 1, 0]
    """
    if is_dask_dataframe(table):
        raise TypeError(
            "`table` is a Dask DataFrame, but duplicates may lie in any two partitions. "
            "Give `table.compute()`, with only the columns that you need."
        )
    settings = Settings(threshold, keep_one=keep_one, explain=explain, workers=workers)
    frame = FrameTable(table, "table")
    job = DedupeJob(_side(frame, on, within), _reviews(labels), settings)
    return frame.with_output(job.run(as_encoder(model), progress or _ignore), frame)


def _side(table: FrameTable, on: Columns, within: Columns | None, prefix: str = "") -> Side:
    if not _listed(on):
        raise ValueError("`on` names no column. Give the columns to compare.")
    on_places = places_of(table, _listed(on), f"{prefix}on")
    return Side.checked(table, on_places, places_of(table, _listed(within), f"{prefix}within"))


def _listed(columns: Any) -> list[str]:
    """Names as text, since those of pandas may be numbers or tuples."""
    if columns is None:
        return []
    if isinstance(columns, str | int):
        return [str(columns)]
    return [as_text(column) for column in columns]


def _reviews(labels: Any) -> list[FrameTable]:
    if labels is None:
        return []
    if isinstance(labels, list | tuple):
        return [FrameTable(table, f"labels[{place}]") for place, table in enumerate(labels)]
    return [FrameTable(labels, "labels")]


def _ignore(share: float) -> None:
    """The progress that nobody asked for."""
