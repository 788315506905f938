"""`spacy-eco info`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from .encoders import BUNDLED, Model, load_encoder, model_meta, own_index_folder, word_vectors
from .terminal import json_line, print_table


def info(
    model: Model,
    verify: Annotated[
        bool, typer.Option("--verify", help="Check every table against its checksum.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Describe a model and its index, or an index alone."""
    from gensim_eco.index import KIND, PhraseIndex
    from gensim_eco.io.storage import read_manifest, read_store

    if model != BUNDLED and read_manifest(model)["kind"] == KIND:
        read_store(model, KIND, verify)
        facts = {"index": _index_facts(Path(model))}
    else:
        encoder = load_encoder(model, verify)
        facts = _model_facts(encoder) | ({} if model == BUNDLED else _file_facts(Path(model)))
        if folder := own_index_folder(model):
            PhraseIndex.load(folder, encoder, verify)
            facts["index"] = _index_facts(folder)
    if as_json:
        print(json_line({**facts, "verified": verify}))
    else:
        checked = "all match" if verify else "not checked; --verify does that"
        rows = [(name.replace("_", " "), _readable(value)) for name, value in facts.items()]
        print_table([*rows, ("checksums", checked)])


def _model_facts(encoder: Any) -> dict[str, Any]:
    wv, meta = word_vectors(encoder), model_meta(encoder)
    layout, rules = getattr(wv, "layout", None), getattr(wv, "text_rules", None)
    facts = {
        "kind": "ECO vectors" if wv is encoder else f"Siamese encoder, {encoder.architecture}",
        "language": meta.get("lang"),
        "words": len(encoder.index_to_key),
        "vector_size": encoder.vector_size,
        "layout": layout
        and {"window": layout.window, "width": layout.width, "topic_size": layout.topic_size},
        "composition": getattr(encoder, "composition", None),
        "casing": rules and rules.casing,
        "training": meta.get("training"),
        "last_loss": (meta.get("loss_history") or [None])[-1],
        "license": meta.get("license"),
        "fingerprint": encoder.fingerprint,
    }
    return {name: value for name, value in facts.items() if value is not None}


def _index_facts(folder: Path) -> dict[str, Any]:
    from gensim_eco.io.storage import read_manifest

    meta = read_manifest(folder)["meta"]
    search = "approximate" if meta["approximate"] else "exact"
    sizes = {"phrases": meta["phrases"], "words": meta["words"], "search": search}
    return sizes | {"megabytes": _file_facts(folder)["megabytes"]}


def _file_facts(folder: Path) -> dict[str, Any]:
    from gensim_eco.io.storage import read_manifest

    manifest = read_manifest(folder)
    size = (folder / manifest["file"]).stat().st_size
    dtype = manifest["tables"].get("vectors", {}).get("dtype")
    return {"megabytes": round(size / 1e6, 1), **({"dtype": dtype} if dtype else {})}


def _readable(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_readable(item)}" for name, item in value.items())
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    return f"{value:,}" if isinstance(value, int) else f"{value:.5g}"
