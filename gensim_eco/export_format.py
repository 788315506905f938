"""What an export of word vectors holds. docs/storage.md describes it for users."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from .composition import composition_named
from .layout import Layout
from .store.storage import Draft, Store, pack_json, unpack_json
from .subwords import Subwords
from .tables import Table
from .text_rules import TextRules

KIND = "vectors"


@dataclass(frozen=True)
class Export:
    """All that word vectors consist of."""

    keys: list[Any]
    counts: np.ndarray
    weights: np.ndarray
    words: Table
    subwords: Subwords | None
    layout: Layout
    composition: str
    text_rules: TextRules
    about: dict[str, Any]

    def description(self) -> dict[str, Any]:
        """The manifest's account of the vectors."""
        layout = asdict(self.layout)
        if not self.layout.spelling_size:
            # As in format 1, so that fingerprints stay the same.
            del layout["spelling_size"], layout["shares"]
        return {
            "words": len(self.keys),
            "layout": layout,
            "composition": self.composition,
            "text_rules": asdict(self.text_rules),
            "about": self.about,
        }

    def stored(self, dtype: str | None = None) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The description and the named tables, refused unless `read` would take them."""
        if not self.keys or self.words.values.shape != (len(self.keys), self.layout.size):
            raise ValueError(
                f"There are {len(self.keys)} keys and {self.words.values.shape} vectors, so "
                "nothing was exported. Train the model first."
            )
        tables = {"keys": pack_json([_json_key(key) for key in self.keys]), "counts": self.counts}
        if self.weights.any():
            tables["weights"] = self.weights
        tables |= self.words.astype(dtype).named("vectors")
        if self.subwords is not None:
            tables["subword_hashes"] = self.subwords.hashes
            own = None if self.layout.spelling_size else dtype  # those are int8 from the start
            tables |= self.subwords.table.astype(own).named("subwords")
        self.read(Draft.of(self.description(), tables))
        return self.description(), tables

    @classmethod
    def read(cls, store: Store) -> Export:
        """Over the store's own memory, after checking every shape."""
        keys, meta, subwords = unpack_json(store, "keys"), store.meta, None
        try:
            layout, rules = Layout(**meta["layout"]), TextRules(**meta["text_rules"])
            composition_named(meta["composition"])
            about = dict(meta["about"])
            if not isinstance(keys, list) or not len(set(keys)) == len(keys) == meta["words"]:
                raise ValueError("its keys are not the ones that it counts")
        except (KeyError, TypeError, ValueError) as error:
            raise store.damaged(f"its description makes no sense ({error})") from None
        if "subword_hashes" in store.tables:
            hashes = store.table("subword_hashes", "uint64", None)
            table = Table.read(store, "subwords", len(hashes), layout.trained_size)
            subwords = Subwords(hashes, table, layout.longest_gram)
        counts = store.table("counts", "int64", len(keys))
        words = Table.read(store, "vectors", len(keys), layout.size)
        weights = np.zeros(len(keys), np.float32)
        if "weights" in store.tables:
            weights = store.table("weights", "float32", len(keys))
        tables = keys, counts, weights, words, subwords
        return cls(*tables, layout, meta["composition"], rules, about)


def _json_key(key: Any) -> str | int:
    if isinstance(key, str):
        return key
    if isinstance(key, int | np.integer):
        return int(key)
    raise TypeError(
        f"The key {key!r} is a {type(key).__name__}, and an export holds only strings and "
        "integers. Use save() instead, or train on strings."
    )
