"""`spacy-eco index`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from . import options as shared
from .encoders import (
    BUNDLED,
    Model,
    as_phrase,
    load_encoder,
    model_meta,
    read_phrases,
    word_vectors,
)
from .outputs import Force, check_output_folder


def index(
    model: Model,
    corpus: shared.Corpus,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Where to write.  [default: MODEL/index]")
    ] = None,
    as_list: Annotated[
        bool, typer.Option("--list", help="CORPUS is a file of the phrases to index, one a line.")
    ] = False,
    lang: Annotated[
        str | None, typer.Option(help="The text's language.  [default: the model's]")
    ] = None,
    tokenized: shared.Tokenized = False,
    format: shared.Format = None,
    text_field: shared.TextField = None,
    encoding: shared.Encoding = None,
    pipeline: shared.Pipeline = None,
    max_phrases: shared.MaxPhrases = shared.MAX_PHRASES,
    min_phrase_count: shared.MinPhraseCount = shared.MIN_PHRASE_COUNT,
    approximate: shared.Approximate = False,
    workers: shared.Workers = None,
    force: Force = False,
) -> None:
    """Collect a corpus's phrases and index them for `similar`.

    `train` does this for its own corpus. Use this for another corpus, other settings or a
    Siamese model.
    """
    from gensim_eco.index import KIND, Phrase

    from ..corpus.readers import TextOptions
    from ..corpus.tokenizing import language_code
    from ..corpus.workers import available_cores
    from ..pipeline.phrase_model import INDEX_FOLDER
    from . import stages

    if output is None and model == BUNDLED:
        raise ValueError("The bundled model is read-only. Name a folder with --output.")
    limited = (max_phrases, min_phrase_count) != (shared.MAX_PHRASES, shared.MIN_PHRASE_COUNT)
    if as_list and (pipeline or text_field or format or limited):
        raise ValueError(
            "--list indexes every line as it is. Leave out --pipeline, --format, --text-field, "
            "--max-phrases and --min-phrase-count."
        )
    encoder = load_encoder(model)
    output = output or Path(model, INDEX_FOLDER)
    check_output_folder(output, KIND, force)
    rules = getattr(word_vectors(encoder), "text_rules", None)
    text = TextOptions(
        language_code(lang or model_meta(encoder).get("lang") or "en"),
        tokenized,
        lower=rules is not None and rules.casing == "lower",
        format=format.value if format else None,
        text_field=text_field,
        encoding=encoding,
    )
    options = stages.IndexOptions(pipeline, max_phrases, min_phrase_count, approximate)
    stages.check_index_options(options, text.lang)
    if as_list:
        forms = (
            (line, as_phrase(encoder, line)) for line in read_phrases(corpus, encoding) if line
        )
        phrases = [Phrase(line, tokens=None if form == line else form) for line, form in forms]
        if not phrases:
            raise ValueError(f"{corpus} holds no phrases. Give one a line.")
        built = stages.index_phrases(encoder, phrases, approximate)
    else:
        workers = workers or available_cores()
        with stages.work_folder(output, corpus) as work:
            sentences = stages.tokenize(corpus, text, work, workers)
            built = stages.index_corpus(encoder, sentences, options, work, workers)
    built.export(output)
    print(f"Indexed {len(built):,} phrases in {output}")
