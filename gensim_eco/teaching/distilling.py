"""`distill`: from a model, a teacher and text to taught vectors."""

import copy
from collections.abc import Callable, Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any, cast

from ..encoder import Adapter, Encoder
from ..opening import as_encoder
from ..paths import PathLike, as_path
from ..training.corpus import open_corpus
from ..vectors import EcoKeyedVectors
from .adapting import adapted, can_be_adapted
from .student import taught

PHRASES = 150_000
FEWEST_PHRASES, MOST_PHRASES = 100, 20_000_000


def distill(
    wv: EcoKeyedVectors,
    teacher: Encoder | PathLike,
    sentences: Iterable[Any] | None = None,
    *,
    corpus_file: PathLike | None = None,
    encoding: str | None = None,
    phrases: int = PHRASES,
    seed: int = 1,
    checkpoint: PathLike | None = None,
    progress: Callable[[float], None] | None = None,
) -> EcoKeyedVectors:
    """New vectors that have learned a teacher's meanings, and encode without it. `wv` is unchanged.

    They keep `wv`'s words, its order part and its width, which grows only if it is under 32 or has
    no spelling part. A teacher that is itself ECO vectors with a spelling part, such as "en", is
    adapted instead: the result has its columns, and the words of both.

    Args:
        wv: the vectors of a model that was trained on the sentences.
        teacher: any `Encoder`, such as a `SentenceTransformer`; or "en", or a folder of vectors.
        sentences: lists of tokens, as for training.
        corpus_file: tokenized text, in place of `sentences`.
        encoding: of that file, if it is not UTF-8 and has no byte order mark.
        phrases: how many texts to put to the teacher at most. Up to half are single words.
        seed: one seed, with the same answers, gives the same vectors.
        checkpoint: a folder that keeps the teacher's answers, for a later call to go on from.
        progress: is passed the share of the texts that is answered, from 0 to 1.

    >>> from gensim.test.utils import lee_corpus_list as sentences
    >>> from gensim_eco import EcoWord2Vec
    >>> wv = distill(EcoWord2Vec(sentences, epochs=5).wv, "en", sentences)
    >>> "hewitt" in wv and "bitcoin" in wv
    True
    """
    if not isinstance(wv, EcoKeyedVectors):
        raise TypeError(f"`wv` is a {type(wv).__name__}. Give the `wv` of an EcoWord2Vec.")
    if not len(wv):
        raise ValueError("`wv` has no words. Train the model first.")
    wv.check_storable()
    wv.warn_if_unfinished()
    check_phrases(phrases, "phrases")
    adapter = Adapter(as_encoder(teacher))
    adapts = can_be_adapted(adapter.encoder)
    corpus = open_corpus(sentences, corpus_file, passes=1 + adapts, encoding=encoding, spool=False)
    if adapts:
        contents = adapted(cast(EcoKeyedVectors, adapter.encoder), wv, corpus)
    else:
        kept = None if checkpoint is None else as_path(checkpoint)
        contents = taught(wv, adapter, corpus, phrases, seed, kept, progress or (lambda _: None))
    return EcoKeyedVectors.from_contents(
        replace(contents, about=copy.deepcopy(contents.about | wv.meta))
    )


def check_phrases(phrases: int, argument: str) -> None:
    """Refuse a number of texts that could teach nothing, or that no memory would hold."""
    if not (isinstance(phrases, Integral) and FEWEST_PHRASES <= phrases <= MOST_PHRASES):
        raise ValueError(
            f"`{argument}` is {phrases!r}. Give a whole number from {FEWEST_PHRASES} to "
            f"{MOST_PHRASES:,}; {PHRASES:,} is usual."
        )
