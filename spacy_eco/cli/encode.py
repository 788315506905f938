"""`spacy-eco encode`: write a vector for each phrase."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO

from ..progress import count_bar
from . import options as shared
from .notes import note
from .options import argument, option
from .phrases import read_phrases
from .printing import json_line

if TYPE_CHECKING:
    import numpy as np

    from gensim_eco.encoder import Adapter

_PHRASES_AT_ONCE = 4096


class Batch(NamedTuple):
    """Some lines, the same as the model takes them, and their vectors."""

    lines: list[str]
    phrases: list[Any]
    vectors: np.ndarray


def encode(
    model: str = shared.MODEL,
    phrases: Path | None = argument(
        "A phrase a line, or a table with --on.  [default: stdin]", None
    ),
    output: Path | None = option(None, "A .npy or .jsonl file.", "--output", "-o", shown="stdout"),
    composition: str | None = shared.COMPOSITION,
    on: str | None = shared.ON,
    encoding: str | None = shared.ENCODING,
    delimiter: str | None = shared.DELIMITER,
    sheet: str | None = shared.SHEET,
    header: bool = shared.HEADER,
    force: bool = shared.FORCE,
) -> None:
    """Turn phrases into vectors, as JSON Lines or a NumPy matrix.

    Every line gets a row, in order. A blank line, or one with no vector, gets zeros.

    Example: spacy-eco encode en phrases.txt -o vectors.npy
    """
    from gensim_eco.encoder import Adapter
    from gensim_eco.files.formats import VECTOR_SUFFIXES, named_format
    from gensim_eco.files.rows import RowOptions
    from gensim_eco.store.atomic import replacing

    from ..loading import load_model
    from ..outputs import check_output_file

    if output:
        check_output_file(output, force, *VECTOR_SUFFIXES)
    encoder = Adapter(load_model(model), composition)
    width = encoder.encode([["a"]]).shape[1]  # refuses an unknown composition early
    options = RowOptions(on, header, sheet, delimiter, encoding, argument="on")
    batches = _encoded(encoder, read_phrases(phrases, options))
    if output is None:
        _write_json(batches, encoder, sys.stdout)
        return
    with replacing(output) as partial:
        if named_format(output) == "npy":
            _write_npy(batches, width, partial)
        else:
            with partial.open("w", encoding="utf-8") as file:
                _write_json(batches, encoder, file)


def _encoded(encoder: Adapter, lines: Iterator[str]) -> Iterator[Batch]:
    from ..corpus.queries import as_phrase

    total = 0
    zeros = 0
    with count_bar("Encoding", "phrases") as bar:
        while batch := list(itertools.islice(lines, _PHRASES_AT_ONCE)):
            phrases = [as_phrase(encoder.encoder, line) for line in batch]
            vectors = encoder.encode(phrases)
            yield Batch(batch, phrases, vectors)
            total += len(batch)
            zeros += len(vectors[~vectors.any(axis=1)])
            bar.update(len(batch))

    summary = f"Encoded {total:,} phrases"
    if zeros:
        summary += f"; {zeros:,} got zeros, being blank or unknown to the model"
    note(f"{summary}.")


def _write_json(batches: Iterator[Batch], encoder: Adapter, file: TextIO) -> None:
    for batch in batches:
        for line, phrase, vector in zip(batch.lines, batch.phrases, batch.vectors, strict=True):
            coverage = round(encoder.coverage([phrase]) or 0.0, 4)
            # A float32 prints as the shortest decimal that reads back exactly.
            numbers = [float(str(number)) for number in vector]
            file.write(json_line({"phrase": line, "coverage": coverage, "vector": numbers}) + "\n")


def _write_npy(batches: Iterator[Batch], width: int, path: Path) -> None:
    """Rows go out as they come. NumPy pads the header so that its length survives a new count."""
    from numpy.lib.format import write_array_header_1_0

    header: dict[str, Any] = {"descr": "<f4", "fortran_order": False, "shape": (0, width)}
    rows = 0
    with path.open("wb") as file:
        write_array_header_1_0(file, header)
        for batch in batches:
            file.write(batch.vectors.astype("<f4").tobytes())
            rows += len(batch.vectors)
        file.seek(0)
        write_array_header_1_0(file, header | {"shape": (rows, width)})
