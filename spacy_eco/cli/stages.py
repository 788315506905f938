"""The steps from a corpus to an index that `train` and `index` share, with their progress bars."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gensim_eco.index import Phrase, PhraseIndex
from gensim_eco.index.graph import usearch_index

from ..corpus.parsing import load_pipeline, why_no_parse
from ..corpus.phrases import collect_phrases
from ..corpus.readers import TextOptions
from ..corpus.tokenizing import TokenizedCorpus, tokenize_corpus
from .terminal import fraction_bar, note, progress_bar

_WORK_FOLDER = ".spacy-eco-work"


@dataclass(frozen=True)
class IndexOptions:
    pipeline: str | None
    limit: int
    min_count: int
    approximate: bool


def check_index_options(options: IndexOptions, lang: str) -> None:
    """Fail now, and not after hours of training."""
    if options.approximate:
        usearch_index()
    if options.pipeline:
        check_same_language(options.pipeline, load_pipeline(options.pipeline).lang, lang)


def check_same_language(pipeline: str, pipeline_lang: str | None, lang: str | None) -> None:
    if pipeline_lang != lang and not {pipeline_lang, lang} & {None, "xx"}:
        raise ValueError(
            f"The pipeline {pipeline} is for the language {pipeline_lang!r}, and the model for "
            f"{lang!r}. Give a --pipeline of the model's language."
        )


@contextmanager
def work_folder(output: Path, corpus: Path) -> Iterator[Path]:
    """A folder for temporary files inside the output, since /tmp is often small or in memory.

    Its name is fixed so that the next run clears what a killed one left.
    """
    if corpus.resolve() in (output.resolve(), *output.resolve().parents):
        raise ValueError(
            f"{output} is inside the corpus {corpus}, and would be read as text. "
            "Write to a folder outside it."
        )
    existed = output.exists()
    folder = output.absolute() / _WORK_FOLDER
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        if not existed:
            with suppress(OSError):
                output.rmdir()  # succeeds only if the command failed and left it empty


def tokenize(corpus: Path, options: TextOptions, folder: Path, workers: int) -> TokenizedCorpus:
    with progress_bar("Tokenizing", unit=" tokens", unit_scale=True, leave=False) as bar:
        return tokenize_corpus(corpus, options, folder, workers, bar.update)


def index_corpus(
    encoder: Any,
    corpus: TokenizedCorpus,
    options: IndexOptions,
    folder: Path,
    workers: int,
    tokens: int | None = None,
) -> PhraseIndex:
    pipeline = options.pipeline
    if pipeline and (reason := why_no_parse(pipeline)):
        note(f"Collecting n-grams, as {pipeline} finds no noun chunks: {reason}.")
        pipeline = None
    with progress_bar(
        "Collecting phrases", total=tokens, unit=" tokens", unit_scale=True, leave=False
    ) as bar:
        phrases = collect_phrases(
            corpus,
            folder,
            limit=options.limit,
            min_count=options.min_count,
            pipeline=pipeline,
            workers=workers,
            progress=bar.update,
        )
    if not phrases:
        note(
            f"No phrase occurs {options.min_count} times, so the index holds only words. "
            "Lower --min-phrase-count to get phrases."
        )
    elif len(phrases) == options.limit:
        note(f"Kept the {options.limit:,} most frequent phrases. --max-phrases allows more.")
    return index_phrases(encoder, phrases, options.approximate)


def index_phrases(encoder: Any, phrases: Iterable[Phrase], approximate: bool) -> PhraseIndex:
    with fraction_bar("Indexing") as bar:
        return PhraseIndex.build(
            encoder,
            phrases,
            approximate=approximate,
            progress=lambda done: bar.update(done - bar.n),
        )
