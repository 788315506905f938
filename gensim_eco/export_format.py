"""What an export of word vectors holds. docs/storage.md describes it for users."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from .io.storage import Store, pack_json, unpack_json
from .layout import Layout
from .subwords import Subwords
from .tables import Table
from .text_rules import TextRules

if TYPE_CHECKING:
    from .vectors import EcoKeyedVectors

KIND = "vectors"


def describe(wv: EcoKeyedVectors) -> dict[str, Any]:
    """The manifest's account of the vectors."""
    return {
        "words": len(wv),
        "layout": asdict(wv.layout),
        "composition": wv.composition,
        "text_rules": asdict(wv.text_rules),
        "about": wv.meta,
    }


def contents(
    wv: EcoKeyedVectors, dtype: str | None
) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """The description and the named tables."""
    words = wv._table()
    if not len(wv) or words.values.shape != (len(wv), wv.layout.size):
        raise ValueError(
            f"There are {len(wv)} keys and {words.values.shape} vectors, so nothing was exported. "
            "Train the model first."
        )
    tables = {
        "keys": pack_json([_json_key(key) for key in wv.index_to_key]),
        "counts": wv.counts(),
        **words.astype(dtype).named("vectors"),
    }
    if wv.subwords is not None:
        tables["subword_hashes"] = wv.subwords.hashes
        tables |= wv.subwords.table.astype(dtype).named("subwords")
    return describe(wv), tables


def restore(cls: type[EcoKeyedVectors], store: Store) -> EcoKeyedVectors:
    """Vectors over the store's own memory, after checking every shape."""
    keys = unpack_json(store, "keys")
    try:
        layout = Layout(**store.meta["layout"])
        rules = TextRules(**store.meta["text_rules"])
        wv = cls(
            layout.size, layout=layout, composition=store.meta["composition"], text_rules=rules
        )
        wv.meta = dict(store.meta["about"])
        wv.index_to_key, wv.next_index = keys, len(keys)
        wv.key_to_index = dict(zip(keys, range(len(keys)), strict=True))
        whole = isinstance(keys, list) and len(wv.key_to_index) == len(keys) == store.meta["words"]
    except (KeyError, TypeError, ValueError) as error:
        raise store.damaged(f"its description makes no sense ({error})") from None
    if not whole:
        raise store.damaged("its keys are not the ones that its manifest counts")
    wv.expandos["count"] = store.table("counts", "int64", len(keys)).copy()
    words = Table.read(store, "vectors", len(keys), layout.size)
    if words.values.dtype == np.float32:
        wv.vectors = words.values
    else:
        del wv.vectors
        wv._quantised = words
    if "subword_hashes" in store.tables:
        hashes = store.table("subword_hashes", "uint64", None)
        wv.subwords = Subwords(hashes, Table.read(store, "subwords", len(hashes), layout.size))
    wv._freeze(store.fingerprint)
    return wv


def _json_key(key: Any) -> str | int:
    if isinstance(key, str):
        return key
    if isinstance(key, int | np.integer):
        return int(key)
    raise TypeError(
        f"The key {key!r} is a {type(key).__name__}, and an export holds only strings and "
        "integers. Use save() instead, or train on strings."
    )
