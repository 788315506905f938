"""Opening the model that a command names, and giving it phrases in the form it takes."""

from __future__ import annotations

import codecs
import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .terminal import note

if TYPE_CHECKING:
    from gensim_eco.index import PhraseIndex

BUNDLED = "en"

Model = Annotated[
    str,
    typer.Argument(help="A folder written by `train` or `siamese`, or en for the bundled model."),
]
IndexFolder = Annotated[
    Path | None, typer.Option("--index", help="An index other than the one in MODEL/index.")
]


def load_encoder(model: str | Path, verify: bool = False) -> Any:
    """ECO vectors or a Siamese encoder, whichever the folder holds."""
    from gensim_eco import load_vectors
    from gensim_eco.io.storage import read_manifest

    if model != BUNDLED and read_manifest(model)["kind"] == "siamese":
        from ..siamese import SiameseEncoder

        return SiameseEncoder.load(model, verify=verify)
    return load_vectors(model, verify=verify)


def word_vectors(encoder: Any) -> Any:
    """The ECO vectors themselves, or those below a Siamese encoder."""
    return getattr(encoder, "wv", encoder)


def model_meta(encoder: Any) -> dict[str, Any]:
    """What was recorded about the word vectors: their language, training and licence."""
    return getattr(word_vectors(encoder), "meta", {})


def own_index_folder(model: str) -> Path | None:
    """The index that a model's folder holds, if it holds one."""
    from ..pipeline.phrase_model import INDEX_FOLDER, has_index

    return Path(model, INDEX_FOLDER) if model != BUNDLED and has_index(Path(model)) else None


def load_index(model: str, encoder: Any, folder: Path | None) -> PhraseIndex:
    """The given index, or the model's own, or failing those one of its words alone."""
    from gensim_eco.index import PhraseIndex

    folder = folder or own_index_folder(model)
    return PhraseIndex.load(folder, encoder) if folder else PhraseIndex.build(encoder)


def as_phrase(encoder: Any, text: str) -> str | list[str]:
    """The text itself, or its tokens for a language that is written without spaces."""
    rules = getattr(word_vectors(encoder), "text_rules", None)
    if rules is None or rules.spaces:
        return text
    meta = model_meta(encoder)
    if "lang" not in meta or meta.get("training", {}).get("tokenized"):
        return text.split()
    from ..corpus.tokenizing import blank_pipeline

    return [token.text for token in blank_pipeline(meta["lang"]).make_doc(text)]


def read_phrases(path: Path | None, encoding: str | None = None) -> Iterator[str]:
    """Every line of a file, or of stdin for None or "-", without the spaces around it."""
    from gensim_eco.io.text import open_text

    if path is not None and str(path) != "-":
        if path.is_dir() or not path.exists():
            raise FileNotFoundError(
                f"There is no file {path}. Give a file with one phrase a line, or - for stdin."
            )
        if {".csv", ".tsv", ".json", ".jsonl"} & {suffix.lower() for suffix in path.suffixes}:
            note(f"Warning: each whole line of {path} is read as one phrase, a header too.")
        with open_text(path, encoding) as stream:
            yield from map(str.strip, stream)
        return
    if sys.stdin.isatty():
        note("Reading phrases from stdin, one a line. Ctrl-D ends them.")
    try:
        if not encoding or codecs.lookup(encoding).name == "utf-8":
            encoding = "utf-8-sig"
        yield from map(str.strip, io.TextIOWrapper(sys.stdin.buffer, encoding))
    except (UnicodeDecodeError, LookupError) as error:
        raise ValueError(
            f"Can't read stdin ({error}). Name its encoding with --encoding."
        ) from None
