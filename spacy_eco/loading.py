"""Opening any kind of model, with the index that its folder holds, and describing it."""

from pathlib import Path
from typing import Any

from gensim_eco import EcoKeyedVectors, PhraseIndex, load_vectors
from gensim_eco.encoder import Abilities
from gensim_eco.index import KIND
from gensim_eco.io.storage import MANIFEST, read_manifest, read_store
from gensim_eco.io.text import PathLike, as_path
from gensim_eco.vectors import is_bundled

from .siamese.encoder import SiameseEncoder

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
    if not (Path(base, MANIFEST).is_file() and _is_siamese(base)):
        return SiameseEncoder(base, seed=seed or 0, **network)
    if network:
        raise ValueError(f"{base} has its network already. Leave `{next(iter(network))}` out.")
    encoder = SiameseEncoder.load(base)
    encoder.seed = encoder.seed if seed is None else seed
    return encoder


def own_index(model: PathLike) -> Path | None:
    """The folder of the index that a model's folder holds, whole or damaged."""
    found = not is_bundled(model) and _index_files(as_path(model))
    return as_path(model) / INDEX_FOLDER if found else None


def load_index(model: PathLike, folder: Path | None) -> PhraseIndex:
    """A model with the given index, or its own, or failing those one of its words alone."""
    encoder, folder = load_model(model), folder or own_index(model)
    return PhraseIndex.load(folder, encoder) if folder else PhraseIndex.build(encoder)


def remove_index(model: Path) -> None:
    """Delete an earlier model's index, which the next load would pick up, and nothing else."""
    if (model / INDEX_FOLDER / MANIFEST).exists():
        read_manifest(model / INDEX_FOLDER, KIND)  # refuses another program's manifest
    for path in _index_files(model):
        path.unlink()


def describe(model: str, verify: bool) -> dict[str, Any]:
    """The facts about a model and its index, or about an index alone."""
    if not is_bundled(model) and read_manifest(model)["kind"] == KIND:
        read_store(model, KIND, verify)
        return {"index": _stored_facts(model)}
    encoder = load_model(model, verify)
    tuned = isinstance(encoder, SiameseEncoder)
    wv = encoder.wv if tuned else encoder
    meta = Abilities(wv).meta or {}  # the last loss belongs with the base's training
    layout = vars(wv.layout) if isinstance(wv, EcoKeyedVectors) else None
    if index := own_index(model):
        PhraseIndex.load(index, encoder, verify)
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
        **({} if is_bundled(model) else _stored_facts(model)),
        "index": index and _stored_facts(index),
    }
    return {name: value for name, value in facts.items() if value is not None}


def _is_siamese(model: PathLike) -> bool:
    return not is_bundled(model) and read_manifest(model)["kind"] == "siamese"


def _stored_facts(folder: PathLike) -> dict[str, Any]:
    manifest = read_manifest(folder)
    size = {"megabytes": round((as_path(folder) / manifest["file"]).stat().st_size / 1e6, 1)}
    if manifest["kind"] != KIND:
        return size | {"dtype": manifest["tables"].get("vectors", {}).get("dtype")}
    meta = manifest["meta"]
    search = "approximate" if meta["approximate"] else "exact"
    return {"phrases": meta["phrases"], "words": meta["words"], "search": search, **size}


def _index_files(model: Path) -> list[Path]:
    patterns = (MANIFEST, f"tables-{'[0-9a-f]' * 16}.safetensors")
    return [path for pattern in patterns for path in (model / INDEX_FOLDER).glob(pattern)]
