"""`spacy-eco train`."""

from __future__ import annotations

import time
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from . import options as shared
from .outputs import Force, check_output_folder
from .terminal import note


class Preset(str, Enum):
    paper = "paper"


class Dtype(str, Enum):
    float32 = "float32"
    float16 = "float16"
    int8 = "int8"


def train(
    corpus: shared.Corpus,
    out: Annotated[Path, typer.Argument(help="The folder to write the model to.")],
    lang: Annotated[str, typer.Option(help="The text's language, as a spaCy code.")] = "en",
    tokenized: shared.Tokenized = False,
    lower: Annotated[
        bool | None,
        typer.Option("--lower/--keep-case", help="Raw text is lower-cased; --tokenized is not."),
    ] = None,
    format: shared.Format = None,
    text_field: shared.TextField = None,
    encoding: shared.Encoding = None,
    vector_size: Annotated[
        int | None,
        typer.Option(min=1, help=f"The width of a vector.  [default: {shared.VECTOR_SIZE}]"),
    ] = None,
    window: Annotated[int | None, typer.Option(min=1, help="Offsets on each side.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Passes over the corpus.")] = None,
    min_count: Annotated[int | None, typer.Option(min=1, help="Leave out rarer words.")] = None,
    alpha: Annotated[float | None, typer.Option(min=0, help="The first learning rate.")] = None,
    sample: Annotated[
        float | None, typer.Option(min=0, help="Down-sample words more frequent than this.")
    ] = None,
    negative: Annotated[int | None, typer.Option(min=1, help="Negative samples a pair.")] = None,
    subwords: Annotated[
        bool | None, typer.Option("--subwords/--no-subwords", help="Vectors for unseen words.")
    ] = None,
    preset: Annotated[Preset | None, typer.Option(help="The ECO paper, to the letter.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="One seed gives one model.")] = None,
    dtype: Annotated[Dtype | None, typer.Option(help="How to store the vectors.")] = None,
    index: Annotated[bool, typer.Option(help="Also index the corpus's phrases.")] = True,
    pipeline: shared.Pipeline = None,
    max_phrases: shared.MaxPhrases = shared.MAX_PHRASES,
    min_phrase_count: shared.MinPhraseCount = shared.MIN_PHRASE_COUNT,
    approximate: shared.Approximate = False,
    workers: shared.Workers = None,
    scheduler: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="Train on this Dask cluster. Its workers must see CORPUS and OUT at these paths.",
        ),
    ] = None,
    checkpoint: Annotated[bool, typer.Option(help="Save after each epoch, for --resume.")] = True,
    resume: Annotated[
        bool, typer.Option("--resume", help="Finish a run that was stopped, to the same result.")
    ] = False,
    force: Force = False,
) -> None:
    """Train phrase vectors on a corpus, and index its phrases.

    OUT then works with the other commands, with `load_vectors(OUT)`, and with
    `nlp.add_pipe("eco_phrase_vectors").load(OUT)`. Other training options that are left out get
    EcoWord2Vec's defaults.
    """
    from gensim_eco import load_vectors
    from gensim_eco.export_format import KIND
    from gensim_eco.index import KIND as INDEX_KIND
    from gensim_eco.io.text import list_files

    from ..corpus.readers import TextOptions
    from ..corpus.tokenizing import language_code
    from ..corpus.workers import available_cores
    from ..pipeline.phrase_model import INDEX_FOLDER, remove_index
    from . import stages
    from .training_run import TrainingRun, dask_client

    given = {
        "vector_size": vector_size,
        "window": window,
        "epochs": epochs,
        "min_count": min_count,
        "alpha": alpha,
        "sample": sample,
        "negative": negative,
        "subwords": subwords,
        "preset": preset.value if preset else None,
        "seed": seed,
    }
    settings = {name: value for name, value in given.items() if value is not None}
    lang = language_code(lang)
    lower = not tokenized if lower is None else lower
    text = TextOptions(
        lang, tokenized, lower, format.value if format else None, text_field, encoding
    )
    indexing = stages.IndexOptions(pipeline, max_phrases, min_phrase_count, approximate)
    cores = workers or available_cores()

    list_files(corpus)
    run = TrainingRun(out, settings, text, resume=resume, force=force)
    check_output_folder(out, KIND, run.may_replace)
    check_output_folder(out / INDEX_FOLDER, INDEX_KIND, run.may_replace)
    stages.check_index_options(indexing, lang)
    with dask_client(scheduler) as client, stages.work_folder(out, corpus) as work, run.resumable():
        started = time.perf_counter()
        sentences = stages.tokenize(corpus, text, work, cores)
        tokenizing = time.perf_counter() - started
        model = run.train(sentences, workers, client, checkpoint)
        training = time.perf_counter() - started - tokenizing
        tokens = model.corpus_total_words
        times = f"Training took {training:.1f} s"
        if sentences.originals:
            times += (
                f", and tokenizing {tokenizing:.1f} s: {tokenizing / training:.2f} times as long"
            )
        note(f"{times}.")

        model.wv.export(out, dtype=dtype.value if dtype else None)
        remove_index(out)
        del model
        # The index belongs to the vectors as they are stored, which may be quantised.
        wv = load_vectors(out.absolute())
        print(f"Saved {len(wv):,} words, {wv.vector_size} wide, from {tokens:,} tokens in {out}")
        if index:
            built = stages.index_corpus(wv, sentences, indexing, work, cores, tokens)
            built.export(out / INDEX_FOLDER)
            print(f"Indexed {len(built):,} phrases in {out / INDEX_FOLDER}")
