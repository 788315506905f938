"""What an export of word vectors holds. docs/storage.md describes it for users."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from .composition import composition_named
from .grammar import Grammar
from .layout import Layout
from .stand_ins import StandIns
from .store.storage import Draft, Store, pack_json, unpack_json
from .subwords import Subwords
from .tables import DTYPES, INT4, Table
from .terms import Terms
from .text_rules import TextRules

KIND = "vectors"


@dataclass(frozen=True)
class Export:
    """All that word vectors consist of, as plain tables and settings.

    `keys`, `counts`, `weights` and `words` have an entry for each word. A weight of 0 means that
    no teacher gave the word one. `about` is the vectors' `meta`.
    """

    keys: list[Any]
    counts: np.ndarray
    weights: np.ndarray
    words: Table
    subwords: Subwords | None
    layout: Layout
    composition: str
    text_rules: TextRules
    about: dict[str, Any]
    terms: Terms | None = None
    grammar: Grammar | None = None
    stand_ins: StandIns | None = None

    def description(self) -> dict[str, Any]:
        """The manifest's account of the vectors.

        What a model lacks is left out, so that one of an earlier format keeps its fingerprint.
        """
        layout = asdict(self.layout)
        if not self.layout.spelling_size:
            del layout["spelling_size"]
            del layout["shares"]
        description = {
            "words": len(self.keys),
            "layout": layout,
            "composition": self.composition,
            "text_rules": asdict(self.text_rules),
            "about": self.about,
        }
        if self.terms is not None:
            description["terms"] = self.terms.description()
        if self.grammar is not None:
            description["grammar"] = self.grammar.description()
        return description

    def stored(self, dtype: str | None = None) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
        """The description and the named tables, refused unless `read` would take them."""
        shape = (len(self.words.values), self.words.width)
        if not self.keys or shape != (len(self.keys), self.layout.size):
            raise ValueError(
                f"There are {len(self.keys)} keys and {shape} vectors, so "
                "nothing was exported. Train the model first."
            )
        tables = {"keys": pack_json([_json_key(key) for key in self.keys]), "counts": self.counts}
        if self.weights.any():
            tables["weights"] = self.weights
        tables |= self.words.astype(dtype).named("vectors")

        if self.subwords is not None:
            gram_rows = self.subwords.table
            # Beside a spelling part, these rows are integers from the start, and stay so.
            if not self.layout.spelling_size:
                gram_rows = gram_rows.astype(dtype)
            tables["subword_hashes"] = self.subwords.hashes
            tables |= gram_rows.named("subwords")
        if self.terms is not None:
            tables |= self.terms.tables(self.keys)
        if self.grammar is not None:
            tables |= self.grammar.tables(self.keys)
        if self.stand_ins is not None:
            tables |= self.stand_ins.tables(self.keys)

        description = self.description()
        self.read(Draft.of(description, tables))
        return description, tables

    @classmethod
    def read(cls, store: Store) -> Export:
        """The vectors in a store, over its own memory, after checking every shape."""
        keys = unpack_json(store, "keys")
        meta = store.meta
        try:
            layout = Layout(**meta["layout"])
            text_rules = TextRules(**meta["text_rules"])
            composition_named(meta["composition"])  # refuses an unknown name
            about = dict(meta["about"])
            if not isinstance(keys, list) or not len(set(keys)) == len(keys) == meta["words"]:
                raise ValueError("its keys are not the ones that it counts")
        except (KeyError, TypeError, ValueError) as error:
            raise store.damaged(f"its description makes no sense ({error})") from None

        terms = None
        grammar = None
        try:
            if "terms" in meta:
                terms = Terms.read(store, keys, layout)
            if "grammar" in meta:
                grammar = Grammar.read(store, keys, layout)
        except (KeyError, TypeError) as error:
            raise store.damaged(f"its description makes no sense ({error})") from None

        stand_ins = None
        if "stand_ins" in store.tables:
            stand_ins = StandIns.read(store, keys)

        weights = np.zeros(len(keys), np.float32)
        if "weights" in store.tables:
            weights = store.table("weights", "float32", len(keys))
        return cls(
            keys=keys,
            counts=store.table("counts", "int64", len(keys)),
            weights=weights,
            words=Table.read(store, "vectors", len(keys), layout.size, (*DTYPES, INT4)),
            subwords=_read_subwords(store, layout),
            layout=layout,
            composition=meta["composition"],
            text_rules=text_rules,
            about=about,
            terms=terms,
            grammar=grammar,
            stand_ins=stand_ins,
        )


def _read_subwords(store: Store, layout: Layout) -> Subwords | None:
    if "subword_hashes" not in store.tables:
        return None
    hashes = store.table("subword_hashes", "uint64", None)
    table = Table.read(store, "subwords", len(hashes), layout.trained_size, (*DTYPES, INT4))
    return Subwords(hashes, table, layout.longest_gram)


def _json_key(key: Any) -> str | int:
    if isinstance(key, str):
        return key
    if isinstance(key, int | np.integer):
        return int(key)
    raise TypeError(
        f"The key {key!r} is a {type(key).__name__}, and an export holds only strings and "
        "integers. Use save() instead, or train on strings."
    )
