"""The noun chunks and entities that a spaCy pipeline finds in a corpus."""

import functools
from collections.abc import Iterator

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..workers import batched, map_in_order
from .places import MAX_LENGTH, pack_places
from .tokenizing import TokenizedCorpus, lowered

_BATCH_CHARACTERS = 30_000


def open_pipeline(name: str) -> Language:
    """An installed or saved pipeline."""
    try:
        return spacy.load(name)
    except OSError:
        raise FileNotFoundError(
            f"There is no spaCy pipeline {name!r}. Give a pipeline's folder, or install one, "
            "as with `python -m spacy download en_core_web_sm`."
        ) from None
    except (TypeError, AttributeError) as error:  # spaCy tries any installed package
        raise ValueError(
            f"{name!r} does not load as a spaCy pipeline ({error}). Give one such as "
            "en_core_web_sm, or a pipeline's folder."
        ) from None


load_pipeline = functools.lru_cache(maxsize=1)(open_pipeline)  # shared within the process


def check_same_language(pipeline: str, pipeline_lang: str | None, lang: str | None) -> None:
    """Refuse a pipeline for another language than the model's."""
    if pipeline_lang != lang and not {pipeline_lang, lang} & {None, "xx"}:
        raise ValueError(
            f"The pipeline {pipeline} is for the language {pipeline_lang!r}, and the model for "
            f"{lang!r}. Give a `pipeline` of the model's language."
        )


def parsed_occurrences(
    corpus: TokenizedCorpus, pipeline: str, workers: int
) -> Iterator[tuple[np.ndarray, np.ndarray, int]]:
    """For each batch of lines: its phrases' hashes, their places in characters, and its tokens."""
    numbered = enumerate(map(single_spaced, corpus.written_sentences()))
    batches = batched(numbered, lambda item: len(item[1]), _BATCH_CHARACTERS)
    work = functools.partial(_parse_batch, pipeline, corpus.lower, corpus.presplit)
    return map_in_order(work, batches, workers)


def single_spaced(line: str) -> str:
    """The text that the places of `parsed_occurrences` refer to."""
    return " ".join(line.split())


def _parse_batch(
    pipeline: str, lower: bool, presplit: bool, lines: list[tuple[int, str]]
) -> tuple[np.ndarray, np.ndarray, int]:
    nlp = load_pipeline(pipeline)
    keys, found, tokens = [], [], 0
    # Without a zone the vocabulary would keep every word of the corpus.
    with nlp.memory_zone():
        inputs = (Doc(nlp.vocab, words=text.split()) if presplit else text for _, text in lines)
        unused = [name for name in ["lemmatizer"] if name in nlp.pipe_names]
        for (number, _), doc in zip(lines, nlp.pipe(inputs, disable=unused), strict=True):
            tokens += len(doc)
            for span in _phrases(doc):
                text = lowered(span.text, nlp.lang or "") if lower else span.text
                keys.append(nlp.vocab.strings.add(text))
                found.append((number, span.start_char, span.end_char - span.start_char, len(doc)))
    places = pack_places(*np.array(found, np.int64).reshape(-1, 4).T)
    return np.array(keys, np.uint64), places, tokens


def _phrases(doc: Doc) -> list[Span]:
    """Chunks and entities of two tokens or more, without a leading "the" or "their"."""
    bounds = set()
    for span in (*doc.noun_chunks, *doc.ents) if len(doc) else ():
        start, end = span.start, span.end
        while start < end and (doc[start].is_punct or doc[start].pos_ in ("DET", "PRON")):
            start += 1
        while start < end and (doc[end - 1].is_punct or doc[end - 1].tag_ == "POS"):
            end -= 1
        bounds.add((start, end))
    spans = (doc[start:end] for start, end in sorted(bounds))
    return [span for span in spans if len(span) > 1 and len(span.text) <= MAX_LENGTH]
