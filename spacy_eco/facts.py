"""The facts about a model or an index that `spacy-eco info` prints."""

from pathlib import Path
from typing import Any

from gensim_eco import EcoKeyedVectors
from gensim_eco.encoder import Abilities
from gensim_eco.index import KIND as INDEX_KIND
from gensim_eco.named_models import folder_of, installed_folder, installed_names
from gensim_eco.store.atomic import retried
from gensim_eco.store.storage import read_manifest, read_store
from gensim_eco.tables import INT4

from .loading import INDEX_FOLDER, load_with_index, manifest_paths
from .pipeline.languages import languages_of

Facts = dict[str, Any]


def describe(model: str, verify: bool) -> Facts:
    """The facts about a model and its index, or about an index alone.

    `verify` also checks every matrix against its checksum.
    """
    folder = folder_of(model)

    def read() -> Facts:
        if read_manifest(folder)["kind"] != INDEX_KIND:
            return _model_facts(folder, verify)
        read_store(folder, INDEX_KIND, verify)  # refuses a damaged one
        return {"index": _index_facts(folder)}

    # Another process may replace the files meanwhile.
    return retried(read, *manifest_paths(folder))


def describe_installed() -> dict[str, Facts]:
    """A few facts about each model that is installed under a name, or what is wrong with it."""
    facts: dict[str, Facts] = {}
    for name in installed_names():
        try:
            folder = installed_folder(name)
            assert folder is not None
            manifest = read_manifest(folder)
            languages = languages_of(manifest["meta"].get("about", {}))
            facts[name] = {"languages": languages, "megabytes": _megabytes(folder, manifest)}
        except (OSError, ValueError) as error:
            facts[name] = {"error": str(error)}  # one broken package must not hide the others
    return facts


def _model_facts(folder: Path, verify: bool) -> Facts:
    """Those that apply to this kind of model, and that were recorded."""
    encoder, index = load_with_index(folder, verify, strict=verify)
    base: Any
    if isinstance(encoder, EcoKeyedVectors):
        kind = "ECO vectors"
        base = encoder
    else:
        kind = f"Siamese encoder, {encoder.architecture}"
        base = encoder.wv

    layout = None
    if isinstance(base, EcoKeyedVectors):
        layout = {name: size for name, size in vars(base.layout).items() if name != "size"}

    # A Siamese encoder has losses too, but the last loss belongs with the base's training.
    base_meta = Abilities(base).meta or {}
    losses = base_meta.get("loss_history")

    manifest = read_manifest(folder)
    dtype = manifest["tables"].get("vectors", {}).get("dtype")
    facts = {
        "kind": kind,
        "language": base_meta.get("lang"),
        "languages": " ".join(base_meta.get("languages", ())) or None,
        "words": len(encoder.index_to_key),
        "glossary_terms": encoder.meta.get("glossary_terms") or None,
        "vector_size": encoder.vector_size,
        "layout": layout,
        "composition": Abilities(encoder).composition,
        "casing": encoder.text_rules.casing,
        "training": base_meta.get("training"),
        "last_loss": losses[-1] if losses else None,
        "license": base_meta.get("license"),
        "fingerprint": encoder.fingerprint,
        "megabytes": _megabytes(folder, manifest),
        "dtype": "int4" if dtype == INT4 else dtype,
    }
    if index is not None:
        facts["index"] = _index_facts(folder / INDEX_FOLDER)
    return {name: value for name, value in facts.items() if value is not None}


def _index_facts(folder: Path) -> Facts:
    manifest = read_manifest(folder)
    meta = manifest["meta"]
    return {
        "phrases": meta["phrases"],
        "words": meta["words"],
        "search": "approximate" if meta["approximate"] else "exact",
        "megabytes": _megabytes(folder, manifest),
    }


def _megabytes(folder: Path, manifest: dict[str, Any]) -> float:
    size = (folder / manifest["file"]).stat().st_size
    return round(size / 1e6, 1)
