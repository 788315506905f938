"""Opening, saving and describing any kind of model, with the index that its folder holds."""

import logging
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from gensim_eco import EcoKeyedVectors, PhraseIndex, load_vectors
from gensim_eco.encoder import Abilities
from gensim_eco.index import KIND
from gensim_eco.named_models import is_name
from gensim_eco.paths import PathLike, as_path
from gensim_eco.store.atomic import discard, retried
from gensim_eco.store.locks import is_unfinished
from gensim_eco.store.storage import MANIFEST, exporting, read_manifest, read_store, tables_files

from .siamese.encoder import SiameseEncoder

logger = logging.getLogger(__name__)

Model = EcoKeyedVectors | SiameseEncoder

INDEX_FOLDER = "index"


def load_model(model: PathLike, verify: bool = False) -> Model:
    """Open whatever the commands take as MODEL. It runs no code from the files.

    Args:
        model: a folder written by `train_model`, by `spacy-eco siamese` or by `export`, or "en"
            for the bundled model.
        verify: also check every table against its checksum, which reads them all.

    >>> load_model("en").coverage("killer shark")
    1.0
    """
    return (SiameseEncoder.load if _is_siamese(model) else load_vectors)(model, verify)


def siamese_over(base: str, seed: int | None = None, **network: Any) -> SiameseEncoder:
    """A new encoder over these vectors, or the one in this folder, to be trained further."""
    if not ((as_path(base) / MANIFEST).is_file() and _is_siamese(base)):
        return SiameseEncoder(base, seed=seed or 0, **network)
    if network:
        raise ValueError(f"{base} has its network already. Leave `{next(iter(network))}` out.")
    encoder = SiameseEncoder.load(base)
    encoder.seed = encoder.seed if seed is None else seed
    return encoder


def own_index(model: PathLike) -> Path | None:
    """The folder of the index that a model's folder holds, whole or damaged."""
    folder = as_path(model) / INDEX_FOLDER
    found = not is_name(model) and ((folder / MANIFEST).exists() or tables_files(folder))
    return folder if found else None


def load_with_index(
    model: PathLike, verify: bool = False, strict: bool = False
) -> tuple[Model, PhraseIndex | None]:
    """A model and its own index, if it has one, even while another process replaces them.

    An index that its writer has not finished is left out, with a warning. So is one without a
    manifest, unless `strict` is set.
    """
    manifests = _manifests(as_path(model))

    def read() -> tuple[Model, PhraseIndex | None]:
        encoder, folder = load_model(model, verify), own_index(model)
        try:
            return encoder, PhraseIndex.load(folder, encoder, verify) if folder else None
        except (ValueError, FileNotFoundError):
            if any(map(is_unfinished, manifests)) or not (strict or manifests[1].exists()):
                raise _UnfinishedIndex from None
            raise

    try:
        return retried(read, *manifests, errors=(ValueError, FileNotFoundError, _UnfinishedIndex))
    except _UnfinishedIndex:
        logger.warning(
            "The index in %s is unfinished, so the model opens without it. Unless a job is still "
            "writing it, build it again with `spacy-eco index`.",
            manifests[1].parent,
        )
        return load_model(model, verify), None


def load_index(model: PathLike, folder: Path | None) -> PhraseIndex:
    """A model with the given index, or its own, or failing those one of its words alone."""
    if folder:
        return PhraseIndex.load(folder, load_model(model))
    encoder, index = load_with_index(model)
    return index or PhraseIndex.build(encoder)


def save_model(
    folder: Path, export: Callable[[Path], None], index: PhraseIndex | None = None
) -> None:
    """Replace a folder's model by `export`, and its index. Failure never leaves a stale index."""
    own = folder / INDEX_FOLDER

    def contents() -> list[bytes | None]:
        return [path.read_bytes() if path.is_file() else None for path in _manifests(folder)]

    with exporting(folder), exporting(own) if own.is_dir() else nullcontext():
        old_model, old_index = contents()
        try:
            export(folder)
            if index is None:
                _remove_index(own)
            else:
                index.export(own)
        except BaseException:
            with suppress(ValueError, OSError):
                model_now, index_now = contents()
                if model_now != old_model and index_now == old_index:
                    _remove_index(own)
            raise


def describe(model: str, verify: bool) -> dict[str, Any]:
    """The facts about a model and its index, or about an index alone."""
    return retried(lambda: _facts(model, verify), *_manifests(as_path(model)))


class _UnfinishedIndex(Exception):
    pass


def _facts(model: str, verify: bool) -> dict[str, Any]:
    if not is_name(model) and read_manifest(model)["kind"] == KIND:
        read_store(model, KIND, verify)
        return {"index": _stored_facts(model)}
    encoder, index = load_with_index(model, verify, strict=verify)
    tuned = isinstance(encoder, SiameseEncoder)
    wv = encoder.wv if tuned else encoder
    meta = Abilities(wv).meta or {}  # the last loss belongs with the base's training
    layout = vars(wv.layout) if isinstance(wv, EcoKeyedVectors) else None
    facts = {
        "kind": f"Siamese encoder, {encoder.architecture}" if tuned else "ECO vectors",
        "language": meta.get("lang"),
        "words": len(encoder.index_to_key),
        "glossary_terms": encoder.meta.get("glossary_terms") or None,
        "vector_size": encoder.vector_size,
        "layout": layout and {name: size for name, size in layout.items() if name != "size"},
        "composition": Abilities(encoder).composition,
        "casing": encoder.text_rules.casing,
        "training": meta.get("training"),
        "last_loss": (meta.get("loss_history") or [None])[-1],
        "license": meta.get("license"),
        "fingerprint": encoder.fingerprint,
        **({} if is_name(model) else _stored_facts(model)),
        "index": index and _stored_facts(as_path(model) / INDEX_FOLDER),
    }
    return {name: value for name, value in facts.items() if value is not None}


def _is_siamese(model: PathLike) -> bool:
    return not is_name(model) and read_manifest(model)["kind"] == "siamese"


def _stored_facts(folder: PathLike) -> dict[str, Any]:
    manifest = read_manifest(folder)
    size = {"megabytes": round((as_path(folder) / manifest["file"]).stat().st_size / 1e6, 1)}
    if manifest["kind"] != KIND:
        return size | {"dtype": manifest["tables"].get("vectors", {}).get("dtype")}
    meta = manifest["meta"]
    search = "approximate" if meta["approximate"] else "exact"
    return {"phrases": meta["phrases"], "words": meta["words"], "search": search, **size}


def _manifests(model: Path) -> list[Path]:
    return [model / MANIFEST, model / INDEX_FOLDER / MANIFEST]


def _remove_index(folder: Path) -> None:
    """Delete an earlier model's index, which the next load would pick up, and nothing else."""
    if (folder / MANIFEST).exists():
        read_manifest(folder, KIND)  # refuses another program's manifest
        (folder / MANIFEST).unlink()
    discard(tables_files(folder))
