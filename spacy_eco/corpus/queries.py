"""Splitting a query or held-out text as the model's corpus was split.

Only a language that is written without spaces needs spaCy for that.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gensim_eco.encoder import Abilities, Encoder

from .languages import blank_pipeline
from .readers import TextOptions, corpus_files, read_corpus


def as_phrase(encoder: Encoder, text: str) -> str | list[str]:
    """The text itself, or its tokens if the model's language is written without spaces."""
    rules = Abilities(encoder).text_rules
    if rules is None or rules.spaces:
        return text
    meta = Abilities(encoder).meta or {}
    if "lang" not in meta or _trained_on_users_tokens(encoder):
        return text.split()
    return [token.text for token in blank_pipeline(meta["lang"]).make_doc(text)]


def held_out_passages(encoder: Encoder, source: Path, **reading: Any) -> Iterator[str | list[str]]:
    """Text of any format, as the encoder takes it. `reading` is for `TextOptions`."""
    options = TextOptions(tokenized=_trained_on_users_tokens(encoder), **reading)
    for passage in read_corpus(corpus_files(source, options), options):
        if isinstance(passage, str):
            yield as_phrase(encoder, passage)
        else:
            yield passage.words


def _trained_on_users_tokens(encoder: Encoder) -> bool:
    meta = Abilities(encoder).meta or {}
    return meta.get("training", {}).get("tokenized", False)
