"""`spacy-eco encode`."""

from __future__ import annotations

import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from .encoders import Model, as_phrase, load_encoder, read_phrases
from .options import Encoding
from .outputs import Force, check_output_file
from .terminal import json_line, note, progress_bar

if TYPE_CHECKING:
    import numpy as np

    Batches = Iterator[tuple[list[str], np.ndarray]]

_PHRASES_AT_ONCE = 4096


def encode(
    model: Model,
    phrases: Annotated[
        Path | None, typer.Argument(help="A file with one phrase a line.  [default: stdin]")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .npy or .jsonl file.  [default: JSON on stdout]"),
    ] = None,
    composition: Annotated[
        str | None, typer.Option(help="anchored, edges, slots or mean.  [default: the model's own]")
    ] = None,
    encoding: Encoding = None,
    force: Force = False,
) -> None:
    """Turn phrases into vectors, as JSON Lines or a NumPy matrix.

    Every line gets a row, in order. A blank line, or one with no vector, gets zeros.
    """
    from gensim_eco.io.atomic import replacing

    if output:
        if output.suffix.lower() not in (".npy", ".jsonl", ".ndjson"):
            raise ValueError(f"Can't tell the format of {output}. End it in .npy or .jsonl.")
        check_output_file(output, force)
    encoder = load_encoder(model)
    if composition and not hasattr(encoder, "composition"):
        raise ValueError("A Siamese model has no compositions. Leave out --composition.")
    options = {"composition": composition} if composition else {}
    width = encoder.encode([["a"]], **options).shape[1]  # refuses an unknown composition early
    batches = _encoded(encoder, read_phrases(phrases, encoding), options)
    if output is None:
        _write_json(batches, encoder, sys.stdout)
        return
    with replacing(output) as partial:
        if output.suffix.lower() == ".npy":
            _write_npy(batches, width, partial)
        else:
            with partial.open("w", encoding="utf-8") as file:
                _write_json(batches, encoder, file)


def _encoded(encoder: Any, lines: Iterator[str], options: dict[str, str]) -> Batches:
    total = zeros = 0
    with progress_bar("Encoding", unit=" phrases", unit_scale=True, leave=False) as bar:
        while batch := list(itertools.islice(lines, _PHRASES_AT_ONCE)):
            vectors = encoder.encode([as_phrase(encoder, line) for line in batch], **options)
            yield batch, vectors
            total, zeros = total + len(batch), zeros + int((~vectors.any(axis=1)).sum())
            bar.update(len(batch))
    lacking = f"; {zeros:,} got zeros, being blank or unknown to the model" if zeros else ""
    note(f"Encoded {total:,} phrases{lacking}.")


def _write_json(batches: Batches, encoder: Any, file: TextIO) -> None:
    for lines, vectors in batches:
        for line, vector in zip(lines, vectors, strict=True):
            coverage = round(float(encoder.coverage(as_phrase(encoder, line))), 4)
            # A float32 prints as the shortest decimal that reads back exactly.
            numbers = [float(str(number)) for number in vector]
            file.write(json_line({"phrase": line, "coverage": coverage, "vector": numbers}) + "\n")


def _write_npy(batches: Batches, width: int, path: Path) -> None:
    """Rows go out as they come. NumPy pads the header so that its length survives a new count."""
    from numpy.lib.format import write_array_header_1_0

    header: dict[str, Any] = {"descr": "<f4", "fortran_order": False, "shape": (0, width)}
    rows = 0
    with path.open("wb") as file:
        write_array_header_1_0(file, header)
        for lines, vectors in batches:
            file.write(vectors.astype("<f4").tobytes())
            rows += len(lines)
        file.seek(0)
        write_array_header_1_0(file, header | {"shape": (rows, width)})
