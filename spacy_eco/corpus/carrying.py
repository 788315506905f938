"""Carrying a model's index over to a Siamese encoder that was built on it."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from gensim_eco import Encoder, PhraseIndex
from gensim_eco.index import Phrase
from gensim_eco.index.graph import usearch_index
from gensim_eco.paths import PathLike

from ..loading import load_model, own_index
from ..progress import fraction_bar
from .tokenizing import as_phrase

logger = logging.getLogger(__name__)


def carried_index(
    base: PathLike, encoder: Encoder, more: Iterable[str | list[str]] = ()
) -> PhraseIndex | None:
    """The phrases of the base folder's index, and `more`, encoded anew. None if there are none.

    The encoder does not need the index, so trouble with the base's is only a warning.
    """
    phrases, words, approximate = [], True, False
    if folder := own_index(base):
        try:
            index = PhraseIndex.load(folder, load_model(base))
            phrases = [_split(encoder, phrase) for phrase in index.phrases()]
            words = index.has_words
            approximate = index.approximate and bool(usearch_index())
        except ImportError as error:
            logger.warning("%s The new index is exact.", error)
        except (ValueError, OSError) as error:
            logger.warning("The base's index is left out. %s", error)
    if not (entries := [*phrases, *more]):
        return None
    with fraction_bar("Indexing") as move:
        return PhraseIndex.build(
            encoder, entries, words=words, approximate=approximate, progress=move
        )


def _split(encoder: Encoder, phrase: Phrase) -> Phrase:
    """An index keeps no tokens, so text without spaces is split again, as a query is."""
    form = as_phrase(encoder, phrase.text)
    return phrase if isinstance(form, str) else replace(phrase, tokens=form)
