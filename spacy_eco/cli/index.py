"""`spacy-eco index`: collect a corpus's phrases, and index them for searching."""

from pathlib import Path

from . import options as shared
from .options import option
from .phrases import read_phrases
from .printing import show


def index(
    model: str = shared.MODEL,
    corpus: Path = shared.CORPUS,
    output: Path | None = option(None, "Where to write.", "--output", "-o", shown="MODEL/index"),
    as_list: bool = option(False, "CORPUS lists the phrases, one a line or in a column.", "--list"),
    lang: str | None = option(None, "The text's language.", shown="the model's"),
    tokenized: bool = shared.TOKENIZED,
    format: shared.CorpusFormat | None = shared.FORMAT,
    text_field: str | None = shared.TEXT_FIELD,
    encoding: str | None = shared.ENCODING,
    delimiter: str | None = shared.DELIMITER,
    sheet: str | None = shared.SHEET,
    header: bool = shared.HEADER,
    pipeline: str | None = shared.PIPELINE,
    max_phrases: int = shared.MAX_PHRASES,
    min_phrase_count: int = shared.MIN_PHRASE_COUNT,
    words: bool = option(True, "Also index the model's words, which take room."),
    approximate: bool = shared.APPROXIMATE,
    workers: int | None = shared.WORKERS,
    force: bool = shared.FORCE,
) -> None:
    """Collect a corpus's phrases and index them for `similar`.

    `train` does this for its own corpus. Use this for another corpus, other settings or a
    Siamese model.

    Example: spacy-eco index en product-names.txt --list -o products
    """
    from gensim_eco.files.rows import RowOptions
    from gensim_eco.index import KIND
    from gensim_eco.named_models import is_name
    from gensim_eco.paths import as_path

    from ..corpus.languages import language_code
    from ..corpus.phrase_limits import MAX_PHRASES, MIN_PHRASE_COUNT
    from ..corpus.phrase_lists import index_list
    from ..corpus.readers import TextOptions
    from ..loading import INDEX_FOLDER, load_model
    from ..outputs import check_output_folder

    if output is None and is_name(model):
        raise ValueError(f"The installed model {model} is read-only. Name a folder with --output.")
    has_limits = max_phrases != MAX_PHRASES or min_phrase_count != MIN_PHRASE_COUNT
    if as_list and (pipeline or format or has_limits):
        raise ValueError(
            "--list indexes every line as it is. Leave out --pipeline, --format, "
            "--max-phrases and --min-phrase-count."
        )

    encoder = load_model(model)
    output = output or as_path(model) / INDEX_FOLDER
    check_output_folder(output, KIND, force)
    lang = language_code(lang or encoder.meta.get("lang") or "en")
    if as_list:
        rows = RowOptions(text_field, header, sheet, delimiter, encoding)
        lines = read_phrases(corpus, rows, may_be_table=True)
        built = index_list(encoder, lines, corpus, words=words, approximate=approximate)
    else:
        from ..corpus.indexing import Indexer  # imports spaCy, which a list does not need

        indexer = Indexer(
            lang,
            pipeline,
            max_phrases,
            min_phrase_count,
            approximate,
            workers,
            progress=True,
            words=words,
        )
        text = TextOptions(
            lang=lang,
            tokenized=tokenized,
            lower=encoder.text_rules.casing == "lower",
            format=format,
            text_field=text_field,
            encoding=encoding,
            delimiter=delimiter,
            sheet=sheet,
            header=header,
        )
        built = indexer.index_text(encoder, corpus, text, output)
    built.export(output)
    show(f"Indexed {len(built):,} phrases in {output}")
