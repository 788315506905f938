"""What every reader of rows takes and gives, whatever the file's format."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .cells import Nested, as_phrase, filled_width

_MOST_COLUMNS_NAMED = 50


class Row(NamedTuple):
    """A row's first line, its cells, and their names if it is a record."""

    line: int
    cells: list[Any]
    keys: list[str] | None = None


class Merge(NamedTuple):
    """A workbook's cell that covers several rows of the column in this place."""

    place: int
    first_line: int
    last_line: int


@dataclass(frozen=True)
class RowOptions:
    """What a user says about a file. `argument` is the name under which they gave `column`.

    `header` matters only if no header names the column.
    """

    column: str | None = None
    header: bool = True
    sheet: str | None = None
    delimiter: str | None = None
    encoding: str | None = None
    argument: str = "text_field"

    def __post_init__(self) -> None:
        if self.delimiter in ("tab", "\\t"):
            object.__setattr__(self, "delimiter", "\t")
        elif self.delimiter == "" or set(self.delimiter or "") & set('"\r\n'):
            raise ValueError(f"`delimiter` is {self.delimiter!r}. Give one such as ; or tab.")


@dataclass
class Rows:
    """A file's rows, which can be read once, and what its reader found out about them.

    Attributes:
        source: the file as messages call it.
        rows: the rows themselves.
        unit: what their numbers count: "line", "row" or "record".
        first_line: of a text, as it stands.
        separator: of a delimited text.
        is_json: whether the text is JSON.
        is_list: whether the file has one cell a row, and no header.
        field_names: of a Parquet file, even of the columns that were not read.
        merges: a workbook's merged cells.
    """

    source: object
    rows: Iterable[Row]
    unit: str
    first_line: str = ""
    separator: str | None = None
    is_json: bool = False
    is_list: bool = False
    field_names: list[str] | None = None
    merges: Sequence[Merge] = ()

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def error(self, line: int, problem: object) -> ValueError:
        """The error to raise for a bad row."""
        return row_error(self.source, self.unit, line, problem)

    def text(self, line: int, cell: Any) -> str:
        """A cell as a phrase, refused if it is a nested value."""
        text = as_phrase(cell)
        if isinstance(text, Nested):
            raise self.error(line, f"{text:.40} is not text. Choose another column")
        return text

    def check_width(self, row: Row, width: int) -> None:
        """Refuse a delimited row that runs past the others: its cells may be in wrong columns."""
        if self.separator is None or len(row.cells) <= width:
            return
        fields = filled_width(row.cells)
        if fields > width:
            raise self.error(
                row.line,
                f"it has {fields} fields, and the first row {width}. Give every row, a header too, "
                "the same fields, and put text that holds the separator in double quotes",
            )


def row_error(source: object, unit: str, line: int, problem: object) -> ValueError:
    """The error for a bad row, which names its file and its number."""
    return ValueError(f"{source}, {unit} {line}: {problem}.")


class NoColumn(ValueError):
    """A table lacks the column that was asked for."""


def no_column_error(source: object, options: RowOptions, names: list[str]) -> ValueError:
    """The error for a column that is not there, which lists those that are."""
    problem = f"has no column {options.column!r}" if options.column else "is no plain list"
    listed = [repr(name.strip()[:40]) for name in names[:_MOST_COLUMNS_NAMED]]
    if len(names) > _MOST_COLUMNS_NAMED:
        listed.append("...")
    return NoColumn(
        f"{source} {problem}. It has {', '.join(listed) or 'none'}. "
        f"Give `{options.argument}` one of those, or a place such as 2nd."
    )
