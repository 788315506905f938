"""`spacy-eco add-language`: teach a model one more language, from translations."""

from itertools import islice
from pathlib import Path

from . import options as shared
from .options import argument, option
from .printing import show


def add_language(
    model: str = argument("The model to start from: xx, en or a folder."),
    translations: Path = argument("A table of words, phrases or sentences and their translations."),
    output: Path = argument("The folder to write."),
    lang: str = option(..., "The new language, as a spaCy code such as sv."),
    columns: str | None = option(
        None, "The two columns, such as sv,en or 1st,3rd, if the table has more."
    ),
    encoding: str | None = shared.ENCODING,
    delimiter: str | None = shared.DELIMITER,
    sheet: str | None = shared.SHEET,
    force: bool = shared.FORCE,
) -> None:
    """Add a language to a model, from a table of translations.

    One column is in the new language, and the other in any that MODEL knows. Either may be first.

    Example: spacy-eco add-language xx swedish.tsv xx-sv --lang sv
    """
    from gensim_eco.export_format import KIND
    from gensim_eco.files.rows import RowOptions
    from gensim_eco.files.translations import read_translations
    from gensim_eco.teaching.new_language import MOST_PAIRS, with_language

    from ..corpus.languages import language_code
    from ..loading import load_model, save_model
    from ..outputs import check_output_folder

    lang = language_code(lang)
    known = load_model(model)
    check_output_folder(output, KIND, force)
    options = RowOptions(sheet=sheet, delimiter=delimiter, encoding=encoding)
    chosen = None if columns is None else [name.strip() for name in columns.split(",")]
    # One more than the limit is enough to be refused.
    pairs = list(islice(read_translations(translations, options, chosen, lang), MOST_PAIRS + 1))

    extended = with_language(known, pairs, lang)
    save_model(output, extended.export)
    added = len(extended) - len(known.index_to_key)
    show(f"Added {added:,} words from {len(pairs):,} translations, and saved the model in {output}")
