"""Carrying a model's index over to a Siamese encoder that was built on that model."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from gensim_eco import Encoder, PhraseIndex
from gensim_eco.index import Phrase
from gensim_eco.index.graph import usearch_index
from gensim_eco.paths import PathLike

from ..loading import index_folder_of, load_model
from ..progress import fraction_bar
from .queries import as_phrase

logger = logging.getLogger(__name__)


@dataclass
class _Carried:
    """What a new index takes over from an old one."""

    phrases: list[Phrase] = field(default_factory=list)
    has_words: bool = True
    approximate: bool = False


def carried_index(
    base: PathLike, encoder: Encoder, more: Iterable[str | list[str]] = ()
) -> PhraseIndex | None:
    """An index for `encoder` of the phrases in the index of the folder `base`, and of `more`.

    It is None if there are no phrases.
    """
    carried = _read_index(base, encoder)
    entries = [*carried.phrases, *more]
    if not entries:
        return None
    with fraction_bar("Indexing") as move:
        return PhraseIndex.build(
            encoder,
            entries,
            words=carried.has_words,
            approximate=carried.approximate,
            progress=move,
        )


def _read_index(base: PathLike, encoder: Encoder) -> _Carried:
    """The encoder works without the base's index, so trouble with that is only a warning."""
    carried = _Carried()
    folder = index_folder_of(base)
    if folder is None:
        return carried
    try:
        index = PhraseIndex.load(folder, load_model(base))
        carried.phrases = [_with_tokens(encoder, phrase) for phrase in index.phrases()]
        carried.has_words = index.has_words
        if index.approximate:
            usearch_index()  # raises ImportError without the extra
            carried.approximate = True
    except ImportError as error:
        logger.warning("%s The new index is exact.", error)
    except (ValueError, OSError) as error:
        logger.warning("The base's index is left out. %s", error)
    return carried


def _with_tokens(encoder: Encoder, phrase: Phrase) -> Phrase:
    """An index keeps no tokens, so text without spaces is split again, as a query is."""
    text_or_tokens = as_phrase(encoder, phrase.text)
    if isinstance(text_or_tokens, str):
        return phrase
    return replace(phrase, tokens=text_or_tokens)
