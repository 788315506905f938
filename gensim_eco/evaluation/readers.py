"""Telling which kind of evaluation file this is, and checking its values.

`read_dataset` tries the kinds with fixed layouts first: Turney's questions, flips, idioms and
rankings. Anything else must be pairs of phrases with a score or a label.
"""

import logging
import math
import numbers
import re
from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import islice
from typing import Any

import numpy as np

from ..files.cells import LABELS, value_of
from ..files.opening import open_rows
from ..files.pair_names import plain_name
from ..files.pairs import Columns, PairFile
from ..files.rows import Row, RowOptions
from ..paths import PathLike
from .tasks import (
    Choices,
    Dataset,
    Flip,
    Flips,
    Idiom,
    Idioms,
    LabelledPairs,
    Rankings,
    ScoredPairs,
    reversed_words,
)

logger = logging.getLogger(__name__)

MIN_ROWS = 3
MAX_ROWS = 20_000_000
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_WHOLE_NUMBER = re.compile(r"\s*-?\d+\s*")
# The bigram, its synonym and the four distractors. The two between are the bigram's own words.
_TURNEY_PLACES = (0, 1, 4, 5, 6, 7)
_IDIOMATIC_CLASSES = ("NC", "PC")  # "non-compositional" and "partly compositional"
_LITERAL_CLASS = "C"


def read_dataset(
    path: PathLike,
    columns: Columns | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    sheet: str | None = None,
) -> Dataset:
    """Read a file as whichever kind of dataset it holds. With `columns`, it holds pairs."""
    if columns is not None:
        columns = _three_columns(columns)
    options = RowOptions(sheet=sheet, delimiter=delimiter, encoding=encoding)
    with open_rows(path, options) as rows:
        file = PairFile(rows, columns, first_column=1, header=None)
        if columns is not None:
            file.take_header()
            return _pairs(path, file)
        if _holds_turney(file):
            return Choices([row.cells for row in _filled(file, _TURNEY_PLACES)])
        if _take_header_with(file, Flips.COLUMNS):
            return _flips(path, file)
        if _take_header_with(file, Idioms.COLUMNS):
            return _idioms(path, file)
        file.take_header()
        if _holds_rankings(file):
            return _rankings(file)
        return _pairs(path, file)


def dataset_of_rows(rows: Iterable[tuple[str, str, float]]) -> Dataset:
    """Scored or labelled pairs that are already in memory."""
    scored = []
    for row in rows:
        if not _is_scored_pair(row):
            raise TypeError(f"{row!r} is not a row of (phrase, phrase, score or label).")
        first, second, score = row
        if not first.strip() or not second.strip():
            raise ValueError(f"A phrase of {row!r} is empty. Leave that row out.")
        if not math.isfinite(score):
            raise ValueError(f"The score of {row!r} is not finite. Leave that row out.")
        scored.append((first, second, float(score)))
    return _scored_or_labelled("The list", scored, linear=False)


def _is_scored_pair(row: Any) -> bool:
    if not isinstance(row, Sized) or not isinstance(row, Iterable) or len(row) != 3:
        return False
    first, second, score = row
    has_phrases = isinstance(first, str) and isinstance(second, str)
    return has_phrases and isinstance(score, numbers.Real | np.bool_)


def _three_columns(columns: Columns) -> Columns:
    """The names and numbers in a list, or in a string such as "a,b,3"."""
    given = columns.split(",") if isinstance(columns, str) else columns
    parsed = [int(name) if _WHOLE_NUMBER.fullmatch(str(name)) else name for name in given]
    if len(parsed) != 3:
        raise ValueError(f"{parsed} are not three `columns`: two phrases and their score.")
    return parsed


def _filled(file: PairFile, places: Sequence[int]) -> Iterator[Row]:
    """Every row's cells in these places, none of which may be empty."""
    for row in file.select(places):
        if not all(row.cells):
            column = places[row.cells.index("")] + 1
            problem = f"column {column} is empty. Fill it in or delete the row"
            raise file.reader.error(row.line, problem)
        yield row


def _check_row_count(source: PathLike, count: int) -> None:
    if count < MIN_ROWS:
        raise ValueError(f"{source} has {count} rows. A score needs at least {MIN_ROWS}.")
    if count > MAX_ROWS:
        raise ValueError(f"{source} has over {MAX_ROWS:,} rows. Score a sample of them.")


def _holds_turney(file: PairFile) -> bool:
    """Whether most rows repeat their first cell's two words in the third and fourth."""
    questions = 0
    for row in file.sample:
        cells = [cell.lower() for cell in row.cells]
        if len(cells) >= 8 and cells[0].split() == cells[2:4]:
            questions += 1
    return 2 * questions > len(file.sample)


def _take_header_with(file: PairFile, columns: Sequence[str]) -> bool:
    """Whether the file names all these columns. If its first row does, that becomes its header."""
    header = file.names
    if not header and file.sample:
        header = file.sample[0].cells
    if not set(map(plain_name, columns)) <= set(map(plain_name, header)):
        return False
    if not file.names:
        file.names = file.sample.pop(0).cells
    return True


def _named_places(file: PairFile, columns: Sequence[str]) -> dict[str, int]:
    """The place of each of these columns that the header has."""
    header = [plain_name(name) for name in file.names]
    places = {}
    for column in columns:
        if header.count(plain_name(column)) > 1:
            raise ValueError(f"{file.reader.source} has two columns {column!r}. Rename one.")
        if plain_name(column) in header:
            places[column] = header.index(plain_name(column))
    return places


def _flips(path: PathLike, file: PairFile) -> Flips:
    places = _named_places(file, [*Flips.COLUMNS, "reverse"])
    flips = []
    for row in file.select(list(places.values())):
        cells = dict(zip(places, row.cells, strict=True))
        for column in Flips.COLUMNS:
            if not cells[column]:
                problem = f"{column!r} is empty. Fill it in or delete the row"
                raise file.reader.error(row.line, problem)
        compound = cells["compound"]
        # Only two words have just one other order.
        if not cells.get("reverse") and len(compound.split()) != 2:
            problem = f"{compound!r} is not two words. Give its other order in a column 'reverse'"
            raise file.reader.error(row.line, problem)
        reverse = cells.get("reverse") or reversed_words(compound)
        flips.append(Flip(compound, cells["meaning"], reverse, cells["reverse_meaning"]))
    _check_row_count(path, len(flips))
    return Flips(flips)


def _idioms(path: PathLike, file: PairFile) -> Idioms:
    places = _named_places(file, [*Idioms.COLUMNS, "lang", "class"])
    records = []
    for row in file.select(list(places.values())):
        cells = dict(zip(places, row.cells, strict=True))
        if not cells["compound"]:
            raise file.reader.error(row.line, "'compound' is empty. Fill it in or delete the row")
        records.append(cells)

    # Where the classes are the benchmark's, only those known to be idiomatic are scored.
    classes = {cells.get("class", "").upper() for cells in records} - {""}
    has_classes = bool(classes) and classes <= {*_IDIOMATIC_CLASSES, _LITERAL_CLASS}
    idioms = []
    for cells in records:
        idiom = Idiom(
            cells["compound"],
            cells["synonym"],
            cells["word_by_word"],
            language=cells.get("lang", "").lower(),
            is_literal=has_classes and cells["class"].upper() not in _IDIOMATIC_CLASSES,
        )
        idioms.append(idiom)

    scored = sum(idiom.is_scored for idiom in idioms)
    literal = sum(idiom.is_literal for idiom in idioms)
    incomplete = len(idioms) - scored - literal
    if literal:
        logger.info("%s: left out %d rows whose class is not NC or PC.", path, literal)
    if incomplete:
        logger.warning("%s: left out %d rows that lack synonym or word_by_word.", path, incomplete)
    if scored < MIN_ROWS:
        raise ValueError(
            f"{path} has {scored} idioms with a synonym and a word_by_word, and of class NC or PC "
            f"if it has classes. A score needs at least {MIN_ROWS}."
        )
    return Idioms(idioms)


def _holds_rankings(file: PairFile) -> bool:
    if file.names:
        names = [plain_name(name) for name in file.names[:4]]
        return names == ["source", "target1", "target2", "label"]
    # Three texts and a 0, 1 or 2 might as well be a category, a pair and its grade.
    return file.most(width=5, at=4, pattern="lexical|phrasal")


def _rankings(file: PairFile) -> Rankings:
    has_kinds = any(len(row.cells) > 4 and row.cells[4] for row in file.sample)
    width = 5 if has_kinds else 4
    rankings = []
    for row in _filled(file, range(width)):
        source, first, second, nearer = row.cells[:4]
        if nearer not in ("0", "1", "2"):
            problem = f"{nearer!r} names no target. Write 1, 2, or 0 for neither"
            raise file.reader.error(row.line, problem)
        kind = row.cells[4] if has_kinds else ""
        rankings.append((source, first, second, int(nearer), kind))
    return Rankings(rankings)


def _pairs(path: PathLike, file: PairFile) -> ScoredPairs | LabelledPairs:
    first_place, second_place, value_place = _pair_places(path, file)
    value_name = plain_name(file.names[value_place]) if file.names else ""
    if re.search("distance|dissimilar|different", value_name):
        logger.warning("%s: a higher %r is taken to mean more alike", path, value_name)

    rows = list(islice(_filled(file, [first_place, second_place, value_place]), MAX_ROWS + 1))
    for side, place in enumerate((first_place, second_place)):
        if all(math.isfinite(value_of(row.cells[side])) for row in rows):
            logger.warning("%s: column %d is taken for phrases, but holds numbers", path, place + 1)
    values = _values(file, rows)
    scored = [(row.cells[0], row.cells[1], value) for row, value in zip(rows, values, strict=True)]

    # BiRD's authors report Pearson's correlation.
    is_bird = value_name == "relatednessscore" and "term1" in map(plain_name, file.names)
    dataset = _scored_or_labelled(path, scored, linear=is_bird)
    if len(file.named_values()) > 1:
        message = "%s: scoring against %r. Set `columns` for another"
        logger.warning(message, path, file.names[value_place])
    else:
        logger.info("%s: scoring against %s.", path, file.described(value_place))
    return dataset


def _pair_places(path: PathLike, file: PairFile) -> tuple[int, int, int]:
    """The columns of the two phrases, and that of their score or label."""
    no_values = ValueError(
        f"{path} has no column of scores or labels. Give two phrases a line, and a number or 1 "
        "for similar and 0 for not. Plain `text` without labels goes to the held-out check."
    )
    sampled_cells = (cell for row in file.sample for cell in row.cells)
    if not any(math.isfinite(value_of(cell)) for cell in sampled_cells):
        raise no_values
    choice = file.choose(to_score=True)
    value_place = choice.score if choice.label is None else choice.label
    if value_place is None:
        list(file.select(choice))  # The error of a row that does not fit would tell more.
        raise no_values
    if file.has_doubtful_name(value_place):
        raise file.unclear(
            f"a higher value in {file.described(value_place)} may not mean more alike"
        )
    return choice.a, choice.b, value_place


def _values(file: PairFile, rows: list[Row]) -> list[float]:
    """The number in each row's third cell, refused where it could be read in two ways."""
    cells = [row.cells[2] for row in rows]
    values = [value_of(cell) for cell in cells]
    has_scores = any(value not in (0, 1) for value in values if math.isfinite(value))
    commas_may_group = all(_THOUSANDS.fullmatch(cell) for cell in cells if "," in cell)
    for row, cell, value in zip(rows, cells, values, strict=True):
        if not math.isfinite(value):
            problem = f"{cell!r} is not a score or a label"
            cure = "Write a number, or one of 1/0, true/false, yes/no and similar/dissimilar"
        elif commas_may_group and "," in cell:
            problem = f"the comma in {cell!r} may mark decimals or thousands"
            cure = "Write a decimal point and no grouping"
        elif has_scores and cell.lower() in LABELS:
            problem = f"{cell!r} is a label, but other rows have scores"
            cure = "Give every row a score, or every row a label"
        else:
            continue
        raise file.reader.error(row.line, f"{problem}. {cure}")
    return values


def _scored_or_labelled(
    source: PathLike, scored: list[tuple[str, str, float]], linear: bool
) -> ScoredPairs | LabelledPairs:
    """Values that are all 0 and 1, or all -1 and 1, are labels."""
    _check_row_count(source, len(scored))
    values = {value for _, _, value in scored}
    if len(values) == 1:
        raise ValueError(
            f"{source} gives every pair the value {values.pop():g}, so any encoder would do as "
            "well as another. Add pairs that are less alike."
        )
    if values in ({0, 1}, {-1, 1}):
        return LabelledPairs([(first, second, value == 1) for first, second, value in scored])
    return ScoredPairs(scored, linear)
