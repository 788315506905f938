"""Opening a spaCy pipeline, and finding a corpus's noun chunks and entities with it."""

import functools
from collections.abc import Iterator

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..workers import batched, map_in_order
from .languages import lowered
from .occurrences import Occurrences
from .places import MAX_LENGTH, pack_places
from .tokenizing import TokenizedCorpus

_BATCH_CHARACTERS = 30_000


def open_pipeline(name: str) -> Language:
    """A new copy of an installed or saved pipeline, which the caller may change."""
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


@functools.lru_cache(maxsize=1)
def load_pipeline(name: str) -> Language:
    """The pipeline, opened once and shared within the process."""
    return open_pipeline(name)


def check_same_language(pipeline: str, pipeline_lang: str | None, lang: str | None) -> None:
    """Refuse a pipeline for another language than the model's."""
    fits_any = (None, "xx")
    if pipeline_lang in fits_any or lang in fits_any:
        return
    if pipeline_lang != lang:
        raise ValueError(
            f"The pipeline {pipeline} is for the language {pipeline_lang!r}, and the model for "
            f"{lang!r}. Give a `pipeline` of the model's language."
        )


def parsed_occurrences(
    corpus: TokenizedCorpus, pipeline: str, workers: int
) -> Iterator[Occurrences]:
    """The chunks and entities of each batch of lines. Their places count characters."""
    numbered = enumerate(map(single_spaced, corpus.written_sentences()))
    batches = batched(numbered, lambda item: len(item[1]), _BATCH_CHARACTERS)
    work = functools.partial(_parse_batch, pipeline, corpus.lower, corpus.presplit)
    return map_in_order(work, batches, workers)


def single_spaced(line: str) -> str:
    """The text that the places of `parsed_occurrences` refer to."""
    return " ".join(line.split())


def _parse_batch(
    pipeline: str, lower: bool, presplit: bool, numbered_lines: list[tuple[int, str]]
) -> Occurrences:
    nlp = load_pipeline(pipeline)
    hashes = []
    found = []
    tokens = 0
    # Without a zone the vocabulary would keep every word of the corpus.
    with nlp.memory_zone():
        docs = _parse(nlp, [line for _, line in numbered_lines], presplit)
        for (number, _), doc in zip(numbered_lines, docs, strict=True):
            tokens += len(doc)
            for span in _phrases(doc):
                text = lowered(span.text, nlp.lang or "") if lower else span.text
                hashes.append(nlp.vocab.strings.add(text))
                found.append((number, span.start_char, span.end_char - span.start_char, len(doc)))
    lines, starts, lengths, line_tokens = np.array(found, np.int64).reshape(-1, 4).T
    places = pack_places(lines, starts, lengths, line_tokens)
    return Occurrences(np.array(hashes, np.uint64), places, tokens)


def _parse(nlp: Language, lines: list[str], presplit: bool) -> Iterator[Doc]:
    unused = ["lemmatizer"] if "lemmatizer" in nlp.pipe_names else []
    if presplit:
        return nlp.pipe((Doc(nlp.vocab, words=line.split()) for line in lines), disable=unused)
    return nlp.pipe(lines, disable=unused)


def _phrases(doc: Doc) -> list[Span]:
    """The different chunks and entities of two tokens or more, in order."""
    if not len(doc):
        return []
    bounds = {_trimmed_bounds(span) for span in (*doc.noun_chunks, *doc.ents)}
    spans = [doc[start:end] for start, end in sorted(bounds)]
    return [span for span in spans if len(span) > 1 and len(span.text) <= MAX_LENGTH]


def _trimmed_bounds(span: Span) -> tuple[int, int]:
    """The span's start and end without marks, a leading "the" or "their", or a closing "'s"."""
    doc = span.doc
    start = span.start
    end = span.end
    while start < end and (doc[start].is_punct or doc[start].pos_ in ("DET", "PRON")):
        start += 1
    while start < end and (doc[end - 1].is_punct or doc[end - 1].tag_ == "POS"):
        end -= 1
    return start, end
