"""Telling which kind of evaluation file this is, and checking its values."""

import logging
import math
import numbers
import re
from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import islice

import numpy as np

from ..files.cells import LABELS, value_of
from ..files.formats import open_rows
from ..files.pairs import Choice, Columns, PairFile, plain_name
from ..files.rows import Row, RowOptions
from ..paths import PathLike
from .tasks import Choices, Dataset, LabelledPairs, Rankings, ScoredPairs

logger = logging.getLogger(__name__)

MIN_ROWS, MAX_ROWS = 3, 20_000_000
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")


def read_dataset(
    path: PathLike,
    columns: Columns | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    sheet: str | None = None,
) -> Dataset:
    """Read scored pairs, labelled pairs, Turney's questions or rankings, whichever it holds."""
    if columns is not None:
        given = columns.split(",") if isinstance(columns, str) else columns
        columns = [int(c) if re.fullmatch(r"\s*-?\d+\s*", str(c)) else c for c in given]
        if len(columns) != 3:
            raise ValueError(f"{columns} are not three `columns`: two phrases and their score.")
    with open_rows(path, RowOptions(sheet=sheet, delimiter=delimiter, encoding=encoding)) as rows:
        file = PairFile(rows, columns, first_column=1, header=None)
        if columns is None and 2 * sum(map(_is_turney, file.sample)) > len(file.sample):
            return Choices([row.cells for row in _filled(file, [0, 1, 4, 5, 6, 7])])
        file.take_header()
        if columns is None and _is_ranking(file):
            return Rankings(list(_rankings(file)))
        return _pairs(path, file)


def dataset_of_rows(rows: Iterable[tuple[str, str, float]]) -> Dataset:
    """Scored or labelled pairs that are already in memory."""
    scored = []
    for row in rows:
        kinds = (str, str, (numbers.Real, np.bool_))
        is_triple = isinstance(row, Sized) and len(row) == 3
        if not is_triple or not all(map(isinstance, row, kinds)):  # type: ignore[arg-type]
            raise TypeError(f"{row!r} is not a row of (phrase, phrase, score or label).")
        if not (row[0].strip() and row[1].strip()):
            raise ValueError(f"A phrase of {row!r} is empty. Leave that row out.")
        if not math.isfinite(row[2]):
            raise ValueError(f"The score of {row!r} is not finite. Leave that row out.")
        scored.append((row[0], row[1], float(row[2])))
    return _scored_or_labelled("The list", scored, linear=False)


def _is_turney(row: Row) -> bool:
    cells = [cell.lower() for cell in row.cells]
    return len(cells) >= 8 and cells[0].split() == cells[2:4]


def _is_ranking(file: PairFile) -> bool:
    if file.names:
        return list(map(plain_name, file.names[:4])) == ["source", "target1", "target2", "label"]
    # Three texts and a 0, 1 or 2 might as well be a category, a pair and its grade.
    return file.most(width=5, at=4, pattern="lexical|phrasal")


def _filled(file: PairFile, places: Sequence[int]) -> Iterator[Row]:
    for row in file.select(places):
        if not all(row.cells):
            problem = f"column {places[row.cells.index('')] + 1} is empty"
            raise file.reader.error(row.line, f"{problem}. Fill it in or delete the row")
        yield row


def _rankings(file: PairFile) -> Iterator[tuple[str, str, str, int, str]]:
    width = 5 if any(any(row.cells[4:5]) for row in file.sample) else 4
    for line, (source, first, second, nearer, *kind), _ in _filled(file, range(width)):
        if nearer not in ("0", "1", "2"):
            raise file.reader.error(
                line, f"{nearer!r} names no target. Write 1, 2, or 0 for neither"
            )
        yield source, first, second, int(nearer), "".join(kind)


def _pairs(path: PathLike, file: PairFile) -> ScoredPairs | LabelledPairs:
    valued = any(math.isfinite(value_of(cell)) for row in file.sample for cell in row.cells)
    choice = file.choose(to_score=True) if valued else Choice(0, 1)
    if (place := choice.score if choice.label is None else choice.label) is None:
        list(file.select(choice) if valued else ())  # a row that does not fit tells more
        raise ValueError(
            f"{path} has no column of scores or labels. Give two phrases a line, and a number or 1 "
            "for similar and 0 for not. Plain `text` without labels goes to the held-out check."
        )
    if not file.is_named(place):
        raise file.unclear(f"a higher value in {file.described(place)} may not mean more alike")
    name = plain_name(file.names[place]) if file.names else ""
    if re.search("distance|dissimilar|different", name):
        logger.warning("%s: a higher %r is taken to mean more alike", path, name)
    rows = list(islice(_filled(file, [choice.a, choice.b, place]), MAX_ROWS + 1))
    for side, at in enumerate((choice.a, choice.b)):
        if all(math.isfinite(value_of(row.cells[side])) for row in rows):
            logger.warning("%s: column %d is taken for phrases, but holds numbers", path, at + 1)
    scored = [(a, b, value_of(value)) for _, (a, b, value), _ in rows]
    has_scores = any(value not in (0, 1) for *_, value in scored if math.isfinite(value))
    grouped = all(_THOUSANDS.fullmatch(row.cells[2]) for row in rows if "," in row.cells[2])
    for (line, (*_, cell), _), (*_, value) in zip(rows, scored, strict=True):
        if not math.isfinite(value):
            cure = "Write a number, or one of 1/0, true/false, yes/no and similar/dissimilar"
            raise file.reader.error(line, f"{cell!r} is not a score or a label. {cure}")
        if grouped and "," in cell:
            problem = f"the comma in {cell!r} may mark decimals or thousands"
            raise file.reader.error(line, f"{problem}. Write a decimal point and no grouping")
        if has_scores and cell.lower() in LABELS:
            problem = f"{cell!r} is a label, but other rows have scores"
            raise file.reader.error(
                line, f"{problem}. Give every row a score, or every row a label"
            )
    is_bird = name == "relatednessscore" and "term1" in map(plain_name, file.names)
    dataset = _scored_or_labelled(path, scored, linear=is_bird)
    if len(file.named_values()) > 1:
        logger.warning("%s: scoring against %r. Set `columns` for another", path, file.names[place])
    else:
        logger.info("%s: scoring against %s.", path, file.described(place))
    return dataset


def _scored_or_labelled(
    source: PathLike, scored: list[tuple[str, str, float]], linear: bool
) -> ScoredPairs | LabelledPairs:
    if len(scored) < MIN_ROWS:
        raise ValueError(f"{source} has {len(scored)} rows. A score needs at least {MIN_ROWS}.")
    if len(scored) > MAX_ROWS:
        raise ValueError(f"{source} has over {MAX_ROWS:,} rows. Score a sample of them.")
    distinct = {row[2] for row in scored}
    if len(distinct) == 1:
        raise ValueError(
            f"{source} gives every pair the value {scored[0][2]:g}, so any encoder would do as "
            "well as another. Add pairs that are less alike."
        )
    if distinct in ({0, 1}, {-1, 1}):
        return LabelledPairs([(a, b, value == 1) for a, b, value in scored])
    return ScoredPairs(scored, linear)
