"""`distill`, and the two ways of teaching behind it.

`adapt_teacher` extends a teacher that is itself ECO vectors. `learn_from_answers` asks any other
encoder about texts of the corpus, and fits new tables to what it says.
"""

import copy
import logging
from collections.abc import Callable, Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any

from ..encoder import Adapter, Encoder
from ..export_format import Export
from ..opening import as_encoder
from ..paths import PathLike, as_path
from ..training.corpus import Corpus, open_corpus
from ..vectors import EcoKeyedVectors
from .adapting import adapted_contents, can_be_adapted
from .student import student_contents

logger = logging.getLogger(__name__)

PHRASES = 150_000
FEWEST_PHRASES = 100
MOST_PHRASES = 20_000_000
SEED = 1


def distill(
    wv: EcoKeyedVectors,
    teacher: Encoder | PathLike,
    sentences: Iterable[Any] | None = None,
    *,
    corpus_file: PathLike | None = None,
    encoding: str | None = None,
    phrases: int | None = None,
    seed: int | None = None,
    checkpoint: PathLike | None = None,
    progress: Callable[[float], None] | None = None,
) -> EcoKeyedVectors:
    """Give a trained model a teacher's meanings. The result encodes without the teacher.

    A teacher that is itself ECO vectors with a spelling part, such as "en", is adapted: the result
    has its columns, terms and grammar, and the words of both. It is asked nothing, so `phrases`,
    `seed` and `checkpoint` have no use, and a warning says so.

    Any other teacher is asked about texts of the corpus. The result keeps `wv`'s words, its order
    part and its width, which grows only if it is under 32 or has no spelling part.

    Either way, the corpus's fixed expressions get rows of their own, in the result's `terms`.

    Args:
        wv: the vectors of a model that was trained on the sentences. They are not changed.
        teacher: any `Encoder`, such as a `SentenceTransformer`; or "en", or a folder of vectors.
        sentences: lists of tokens, as for training.
        corpus_file: tokenized text, in place of `sentences`.
        encoding: of that file, if it is not UTF-8 and has no byte order mark.
        phrases: how many texts to put to the teacher at most, 150,000 by default. Up to half are
            single words, and up to a fifth are fixed expressions.
        seed: one seed, with the same answers, gives the same vectors. 1 by default.
        checkpoint: a folder that keeps the teacher's answers, for a later call to go on from.
        progress: is passed the share of the work that is done, from 0 to 1.

    Returns:
        New vectors, which can be exported but not trained further.

    >>> from gensim.test.utils import lee_corpus_list as sentences
    >>> from gensim_eco import EcoWord2Vec
    >>> wv = distill(EcoWord2Vec(sentences, epochs=5).wv, "en", sentences)
    >>> "hewitt" in wv and "bitcoin" in wv
    True
    """
    _check_trained(wv)
    if phrases is not None:
        check_phrases(phrases, "phrases")
    encoder = as_encoder(teacher)

    if can_be_adapted(encoder):
        warn_of_unused_options(phrases=phrases, seed=seed, checkpoint=checkpoint)
        corpus = open_corpus(sentences, corpus_file, passes=2, encoding=encoding, spool=False)
        adapted = adapt_teacher(wv, encoder, corpus)
        if progress is not None:
            progress(1.0)
        return adapted

    corpus = open_corpus(sentences, corpus_file, passes=1, encoding=encoding, spool=False)
    return learn_from_answers(
        wv,
        encoder,
        corpus,
        phrases=PHRASES if phrases is None else phrases,
        seed=SEED if seed is None else seed,
        checkpoint=checkpoint,
        progress=progress,
    )


def adapt_teacher(wv: EcoKeyedVectors, teacher: EcoKeyedVectors, corpus: Corpus) -> EcoKeyedVectors:
    """The teacher's vectors with the words of `wv`, which was trained on the corpus."""
    return _with_meta_of(wv, adapted_contents(wv, teacher, corpus))


def learn_from_answers(
    wv: EcoKeyedVectors,
    teacher: Encoder,
    corpus: Corpus,
    *,
    phrases: int,
    seed: int,
    checkpoint: PathLike | None,
    progress: Callable[[float], None] | None,
) -> EcoKeyedVectors:
    """`wv`'s words, with meanings fitted to a transformer's or any other encoder's answers."""
    contents = student_contents(
        wv,
        Adapter(teacher),
        corpus,
        budget=phrases,
        seed=seed,
        checkpoint=None if checkpoint is None else as_path(checkpoint),
        progress=progress,
    )
    return _with_meta_of(wv, contents)


def check_phrases(phrases: int, argument: str) -> None:
    """Refuse a number of texts that could teach nothing, or that no memory would hold."""
    if not (isinstance(phrases, Integral) and FEWEST_PHRASES <= phrases <= MOST_PHRASES):
        raise ValueError(
            f"`{argument}` is {phrases!r}. Give a whole number from {FEWEST_PHRASES} to "
            f"{MOST_PHRASES:,}; {PHRASES:,} is usual."
        )


def warn_of_unused_options(**options: object) -> None:
    """Say that adapting has no use for those of the options that are not None."""
    given = [f"`{name}`" for name, value in options.items() if value is not None]
    if given:
        logger.warning(
            "This teacher is adapted and is asked nothing, so there is no use for %s. "
            "Leave that out.",
            " or ".join(given),
        )


def _check_trained(wv: EcoKeyedVectors) -> None:
    if not isinstance(wv, EcoKeyedVectors):
        raise TypeError(f"`wv` is a {type(wv).__name__}. Give the `wv` of an EcoWord2Vec.")
    if not len(wv):
        raise ValueError("`wv` has no words. Train the model first.")
    wv.check_storable()
    wv.warn_if_unfinished()


def _with_meta_of(wv: EcoKeyedVectors, contents: Export) -> EcoKeyedVectors:
    about = copy.deepcopy(contents.about | wv.meta)
    return EcoKeyedVectors.from_contents(replace(contents, about=about))
