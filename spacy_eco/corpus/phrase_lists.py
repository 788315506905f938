"""Building the index of a list of phrases, such as product names."""

from collections.abc import Iterable
from pathlib import Path

from gensim_eco import Encoder
from gensim_eco.index import Phrase, PhraseIndex
from gensim_eco.index.graph import usearch_index

from ..progress import fraction_bar
from .queries import as_phrase


def index_list(
    encoder: Encoder, lines: Iterable[str], source: Path, *, words: bool, approximate: bool
) -> PhraseIndex:
    """Index every line that is not blank. `words` and `approximate` are the index's own."""
    if approximate:
        usearch_index()  # raises ImportError without the extra, before the list is read

    phrases = []
    for line in filter(None, lines):
        text_or_tokens = as_phrase(encoder, line)
        if isinstance(text_or_tokens, str):
            phrases.append(Phrase(line))
        else:
            phrases.append(Phrase(line, tokens=text_or_tokens))
    if not phrases:
        raise ValueError(f"{source} holds no phrases. Give one a line.")

    with fraction_bar("Indexing", True) as move:
        return PhraseIndex.build(
            encoder, phrases, words=words, approximate=approximate, progress=move
        )
