"""The `._.eco_*` attributes. Each is computed when it is read, by the model of its own Doc.

spaCy passes each function the Doc, Span or Token as its first argument. Pickles name these
functions, so they keep their names.
"""

from collections.abc import Iterable

import numpy as np
from spacy.lexeme import Lexeme
from spacy.tokens import Doc, Span, Token

from .chunks import ngram_spans, why_no_noun_chunks
from .keyphrases import best_phrases
from .phrase_model import MODELS
from .span_words import span_words

Container = Doc | Span | Token


def set_extensions() -> None:
    """Register the attributes. The getters hold no state, so doing it again changes nothing."""
    for container in (Doc, Span, Token):
        container.set_extension("eco_vector", getter=vector, force=True)
        container.set_extension("eco_coverage", getter=coverage, force=True)
        container.set_extension("eco_similarity", method=similarity, force=True)
        container.set_extension("eco_most_similar", method=most_similar, force=True)
    Doc.set_extension("eco_span_vectors", method=span_vectors, force=True)
    Doc.set_extension("eco_chunks", getter=chunks, force=True)
    Doc.set_extension("eco_chunk_vectors", getter=chunk_vectors, force=True)
    Doc.set_extension("eco_keyphrases", method=keyphrases, force=True)


MODELS.set_extensions = set_extensions


def words(phrase: Container | Lexeme) -> list[str]:
    """The text of each token."""
    if isinstance(phrase, Span | Doc):
        return [token.text for token in phrase]
    return [phrase.text]


def vector(phrase: Container) -> np.ndarray:
    """`._.eco_vector`: the phrase's vector, or zeros if it is empty or wholly unknown."""
    return MODELS.model_of(phrase.doc).wv.phrase_vector(words(phrase))


def coverage(phrase: Container) -> float:
    """`._.eco_coverage`: the share of the phrase's words that the model knows."""
    return MODELS.model_of(phrase.doc).wv.coverage(words(phrase))


def similarity(phrase: Container, other: Container | Lexeme | str) -> float:
    """`._.eco_similarity`: how alike this phrase and another are.

    Args:
        other: a string, or a Doc, Span or Token that has the same model.

    Returns:
        The cosine of their vectors, or 0 if either has none.

    >>> import spacy
    >>> nlp = spacy.blank("en")
    >>> eco = nlp.add_pipe("eco_phrase_vectors").load("en")
    >>> doc = nlp("a big shark")
    >>> doc._.eco_similarity("whale") > doc._.eco_similarity("tax law")
    True
    """
    model = MODELS.model_of(phrase.doc)
    if isinstance(other, str):
        return model.wv.phrase_similarity(words(phrase), other)
    if not isinstance(other, Doc | Span | Token | Lexeme):
        raise TypeError(f"Can't compare with a {type(other).__name__}. Give a Span or a string.")

    # A Lexeme belongs to no Doc, and so has no model of its own.
    other_model = model if isinstance(other, Lexeme) else MODELS.model_of(other.doc)
    if other_model.wv_fingerprint != model.wv_fingerprint:
        raise ValueError(
            "These phrases come from pipelines with different ECO models, whose vectors can't be "
            "compared. Process both with one pipeline, or pass `other.text`."
        )
    return model.wv.phrase_similarity(words(phrase), words(other))


def most_similar(
    phrase: Container, topn: int = 10, include: str = "both", skip_echoes: bool | None = None
) -> list[tuple[str, float]]:
    """`._.eco_most_similar`: search the model's index, or without one its words and terms.

    Args:
        topn: the most answers to give.
        include: "words", "terms", "phrases" or "both". Without an index, the phrases are the terms.
        skip_echoes: whether to leave out what shares a word or a stem with the phrase. By default
            only a model with terms does, as for `PhraseIndex.most_similar`.

    Returns:
        A list of (text, cosine), nearest first.

    >>> import spacy
    >>> nlp = spacy.blank("en")
    >>> eco = nlp.add_pipe("eco_phrase_vectors").load("en")
    >>> len(nlp("a big shark")._.eco_most_similar(topn=3))
    3
    """
    model = MODELS.model_of(phrase.doc)
    has_phrases = model.index is not None or getattr(model.wv, "terms", None) is not None
    if include == "phrases" and not has_phrases:
        raise ValueError(
            "This model has no index of phrases. Build one with `spacy-eco index` or "
            "`PhraseIndex.build`, and give it to the component: `.load(model, index=...)`."
        )
    return model.search_index.most_similar(
        words(phrase), topn=topn, include=include, skip_echoes=skip_echoes
    )


def span_vectors(doc: Doc, spans: Iterable[Span]) -> np.ndarray:
    """`doc._.eco_span_vectors`: the vectors of many spans, faster than one by one.

    Args:
        spans: spans of this Doc, such as `doc.ents` or a span group.

    Returns:
        A float32 matrix with one row a span.

    >>> import spacy
    >>> nlp = spacy.blank("en")
    >>> eco = nlp.add_pipe("eco_phrase_vectors").load("en")
    >>> doc = nlp("A killer shark met a whale.")
    >>> doc._.eco_span_vectors([doc[1:3], doc[5:6]]).shape == (2, eco.wv.vector_size)
    True
    """
    wv = MODELS.model_of(doc).wv
    spans = list(spans)
    for span in spans:
        if not isinstance(span, Span):
            raise TypeError(
                f"Expected Spans, such as `doc.ents` or `doc.spans[key]`, but one item is a "
                f"{type(span).__name__}."
            )
        if span.doc is not doc:
            raise ValueError(
                f"The span {span.text!r} belongs to another Doc. Call `eco_span_vectors` on each "
                "Doc, and stack the results."
            )
    return wv.encode(span_words(doc, spans))


def chunks(doc: Doc) -> list[Span]:
    """`doc._.eco_chunks`: the noun chunks, or n-grams if the Doc can have none."""
    model = MODELS.model_of(doc)
    if len(doc) == 0:
        return []
    reason = why_no_noun_chunks(doc)
    if reason is None:
        return list(doc.noun_chunks)
    model.warn_of_ngrams(reason)
    return ngram_spans(doc)


def chunk_vectors(doc: Doc) -> np.ndarray:
    """`doc._.eco_chunk_vectors`: one row for each of `doc._.eco_chunks`."""
    return span_vectors(doc, chunks(doc))


def keyphrases(doc: Doc, topn: int = 10, diversity: float = 0.0) -> list[tuple[Span, float]]:
    """`doc._.eco_keyphrases`: the phrases that best say what the Doc is about.

    Args:
        topn: the most phrases to give.
        diversity: from 0 to 1, how much a phrase loses by being like one before it.

    Returns:
        A list of (span, score from 0 to 1), best first. Each span is a phrase's first mention.

    >>> import spacy
    >>> nlp = spacy.blank("en")
    >>> eco = nlp.add_pipe("eco_phrase_vectors").load("en")
    >>> doc = nlp("Solar panels are cheap, and so we have solar panels.")
    >>> [span.text for span, score in doc._.eco_keyphrases(topn=1)]
    ['Solar panels']
    """
    return best_phrases(doc, MODELS.model_of(doc), topn, diversity)
