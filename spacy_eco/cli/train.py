"""`spacy-eco train`: the options of `train_model`, as flags."""

from pathlib import Path
from typing import Literal

from . import options as shared
from .options import argument, option
from .printing import show


def train(
    corpus: Path = shared.CORPUS,
    out: Path = argument("The folder to write the model to."),
    lang: str = option("en", "The text's language, as a spaCy code."),
    tokenized: bool = shared.TOKENIZED,
    lower: bool | None = option(
        None,
        "Whether to lower-case the text.",
        "--lower/--keep-case",
        shown="lower unless --tokenized",
    ),
    format: shared.CorpusFormat | None = shared.FORMAT,
    text_field: str | None = shared.TEXT_FIELD,
    encoding: str | None = shared.ENCODING,
    delimiter: str | None = shared.DELIMITER,
    sheet: str | None = shared.SHEET,
    header: bool = shared.HEADER,
    teacher: str | None = option(
        None, "Learn meanings from en, xx, a model's folder, or a sentence-transformers model."
    ),
    teacher_phrases: int = option(150_000, "Put at most this many texts to the teacher."),
    vector_size: int | None = option(None, "The width of a vector.", shown=300, min=1),
    window: int | None = option(None, "Offsets on each side.", shown=2, min=1),
    epochs: int | None = option(None, "Passes; more on a small corpus.", shown="5 to 20", min=1),
    min_count: int | None = option(None, "Leave out rarer words.", shown=5, min=1),
    alpha: float | None = option(None, "The first learning rate.", shown=0.05, min=0),
    sample: float | None = option(None, "Down-sample more frequent words.", shown=0.001, min=0),
    negative: int | None = option(None, "Negative samples a pair.", shown=5, min=1),
    subwords: bool | None = option(None, "Learn meanings for unseen words.", shown="subwords"),
    preset: Literal["paper"] | None = option(None, "The ECO paper, to the letter."),
    seed: int | None = option(None, "One seed gives one model.", shown=1, min=0),
    dtype: Literal["float32", "float16", "int8"] = option("float32", "How to store the vectors."),
    index: bool = option(True, "Also index the corpus's phrases."),
    pipeline: str | None = shared.PIPELINE,
    max_phrases: int = shared.MAX_PHRASES,
    min_phrase_count: int = shared.MIN_PHRASE_COUNT,
    approximate: bool = shared.APPROXIMATE,
    workers: int | None = shared.WORKERS,
    scheduler: str | None = option(None, "The address of a Dask cluster that sees CORPUS and OUT."),
    checkpoint: bool = option(True, "Save after each epoch, for --resume."),
    resume: bool = option(False, "Finish a run that was stopped, to the same result.", "--resume"),
    force: bool = shared.FORCE,
) -> None:
    """Train phrase vectors on a corpus, and index its phrases.

    OUT then works with the other commands, with `load_vectors(OUT)`, and with
    `nlp.add_pipe("eco_phrase_vectors").load(OUT)`.

    Example: spacy-eco train my-texts/ model --teacher en
    """
    # Options that were left out keep the library's defaults. No other name is defined yet.
    given = {name: value for name, value in locals().items() if value is not None}
    from gensim_eco.store.storage import read_manifest

    from ..corpus.training import train_model

    wv = train_model(**given, progress=True)
    tokens = wv.meta["training"]["tokens"]
    show(f"Saved {len(wv):,} words, {wv.vector_size} wide, from {tokens:,} tokens in {out}")
    if index:
        phrases = read_manifest(out / "index")["meta"]["phrases"]
        show(f"Indexed {phrases:,} phrases in {out / 'index'}")
