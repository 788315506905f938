"""Opening and saving any kind of model, with the index that its folder holds.

A model's folder is an export of ECO vectors or of a Siamese encoder. Its subfolder `index` may hold
a second export, the `PhraseIndex` over that model. Each is replaced in one step, but the two are
not replaced together, so the code here takes care that a model never meets another's index.
"""

from __future__ import annotations

import logging
import re
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, TypeAlias

from gensim_eco import EcoKeyedVectors, Encoder, PhraseIndex, load_vectors
from gensim_eco.index import KIND as INDEX_KIND
from gensim_eco.named_models import folder_of
from gensim_eco.notices import remove_notice
from gensim_eco.paths import PathLike
from gensim_eco.store.atomic import discard, retried
from gensim_eco.store.locks import is_unfinished
from gensim_eco.store.storage import MANIFEST, exporting, read_manifest, tables_files
from gensim_eco.teaching.transformer import Transformer

from . import siamese
from .siamese.kind import KIND as SIAMESE_KIND

logger = logging.getLogger(__name__)

# `siamese.SiameseEncoder` imports spaCy on first use, which ECO vectors must not wait for.
Model: TypeAlias = "EcoKeyedVectors | siamese.SiameseEncoder"

INDEX_FOLDER = "index"
_TRANSFORMER_FILES = ("modules.json", "config.json")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class _UnfinishedIndex(Exception):
    """The index can't be read because its writer is still at work, or was stopped."""


def load_model(model: PathLike, verify: bool = False) -> Model:
    """Open whatever the commands take as MODEL. It runs no code from the files.

    Args:
        model: a folder written by `train_model`, by `spacy-eco siamese` or by `export`, or the
            name of an installed model, such as "en".
        verify: also check every matrix against its checksum, which reads them all.

    Returns:
        ECO vectors or a `SiameseEncoder`, whichever the folder holds.

    >>> load_model("en").coverage("killer shark")
    1.0
    """
    folder = folder_of(model)
    if _is_siamese(folder):
        return siamese.SiameseEncoder.load(folder, verify)
    return load_vectors(folder, verify)


def load_any_model(model: str) -> Encoder:
    """What `load_model` opens, or else a sentence-transformers model.

    That is a folder that the library wrote, or a name on the hub with its owner.
    """
    path = Path(model)
    is_saved_transformer = any((path / name).is_file() for name in _TRANSFORMER_FILES)
    # "out/modle" is a mistyped path if there is a folder "out".
    is_on_the_hub = _HUB_NAME.fullmatch(model) and not path.parent.exists()
    if (is_saved_transformer or is_on_the_hub) and not (path / MANIFEST).exists():
        return Transformer(model, role="model")
    return load_model(model)


def siamese_over(base: str, seed: int | None = None, **network: Any) -> siamese.SiameseEncoder:
    """A new encoder over these vectors, or the one in this folder, to be trained further."""
    folder = folder_of(base)
    is_trained_already = (folder / MANIFEST).is_file() and _is_siamese(folder)
    if not is_trained_already:
        return siamese.SiameseEncoder(base, seed=seed or 0, **network)

    if network:
        raise ValueError(f"{base} has its network already. Leave `{next(iter(network))}` out.")
    encoder = siamese.SiameseEncoder.load(folder)
    if seed is not None:
        encoder.seed = seed
    return encoder


def index_folder_of(model: PathLike) -> Path | None:
    """The folder of the index that a model's folder holds, whole or damaged."""
    folder = folder_of(model) / INDEX_FOLDER
    if (folder / MANIFEST).exists() or tables_files(folder):
        return folder
    return None


def manifest_paths(folder: Path) -> tuple[Path, Path]:
    """Where the manifests of a model and of its index are. Each save replaces one of them."""
    return folder / MANIFEST, folder / INDEX_FOLDER / MANIFEST


def load_with_index(
    model: PathLike, verify: bool = False, strict: bool = False
) -> tuple[Model, PhraseIndex | None]:
    """A model and its own index, if it has one, even while another process replaces them.

    An index that its writer has not finished is left out, with a warning. So is one without a
    manifest, unless `strict` is set.
    """
    folder = folder_of(model)
    model_manifest, index_manifest = manifest_paths(folder)

    def read() -> tuple[Model, PhraseIndex | None]:
        encoder = load_model(folder, verify)
        index_folder = index_folder_of(folder)
        if index_folder is None:
            return encoder, None
        try:
            return encoder, PhraseIndex.load(index_folder, encoder, verify)
        except (ValueError, FileNotFoundError):
            if is_unfinished(model_manifest) or is_unfinished(index_manifest):
                raise _UnfinishedIndex from None
            if not strict and not index_manifest.exists():
                raise _UnfinishedIndex from None
            raise

    try:
        errors = (ValueError, FileNotFoundError, _UnfinishedIndex)
        return retried(read, model_manifest, index_manifest, errors=errors)
    except _UnfinishedIndex:
        logger.warning(
            "The index in %s is unfinished, so the model opens without it. Unless a job is still "
            "writing it, build it again with `spacy-eco index`.",
            index_manifest.parent,
        )
        return load_model(folder, verify), None


def load_index(model: PathLike, folder: Path | None) -> PhraseIndex:
    """A model with the given index, or its own, or failing those one of its words alone."""
    if folder is not None:
        return PhraseIndex.load(folder, load_model(model))
    encoder, index = load_with_index(model)
    if index is None:
        return PhraseIndex.build(encoder)
    return index


def save_model(
    folder: Path, export: Callable[[Path], None], index: PhraseIndex | None = None
) -> None:
    """Replace a folder's model by `export`, and its index. Failure never leaves a stale index."""
    index_folder = folder / INDEX_FOLDER
    model_manifest, index_manifest = manifest_paths(folder)

    with ExitStack() as locks:
        locks.enter_context(exporting(folder))
        if index_folder.is_dir():
            locks.enter_context(exporting(index_folder))
        old_model = _bytes_if_any(model_manifest)
        old_index = _bytes_if_any(index_manifest)

        try:
            export(folder)
            if index is None:
                _remove_index(index_folder)
            else:
                index.export(index_folder)
        except BaseException:
            # Whatever goes wrong in tidying up, it is the first error that the user must see.
            with suppress(ValueError, OSError):
                model_is_new = _bytes_if_any(model_manifest) != old_model
                index_is_old = _bytes_if_any(index_manifest) == old_index
                if model_is_new and index_is_old:
                    _remove_index(index_folder)
            raise


def _is_siamese(folder: Path) -> bool:
    return read_manifest(folder)["kind"] == SIAMESE_KIND


def _bytes_if_any(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _remove_index(folder: Path) -> None:
    """Delete an earlier model's index, which the next load would pick up, and nothing else."""
    if (folder / MANIFEST).exists():
        read_manifest(folder, INDEX_KIND)  # refuses another program's manifest
        (folder / MANIFEST).unlink()
    discard(tables_files(folder))
    remove_notice(folder)
