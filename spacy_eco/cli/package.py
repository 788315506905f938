"""`spacy-eco package`: make a wheel of a spaCy pipeline that holds a model."""

from pathlib import Path

from . import options as shared
from .notes import note
from .options import argument, option
from .printing import show


def package(
    model: str = shared.MODEL,
    out: Path = argument("The folder to write the wheel to.", "dist"),
    name: str = option("eco_phrases", "The package is named LANG_NAME, as in en_eco_phrases."),
    version: str = option("0.1.0", "The package's version."),
    pipeline: str | None = option(None, "Build on this one, as en_core_web_sm.", shown="blank"),
    lang: str | None = option(None, "The language.", shown="the model's"),
    index: bool = option(True, "Include the index, whose examples are sentences of the corpus."),
    force: bool = shared.FORCE,
) -> None:
    """Make an installable wheel of a spaCy pipeline that holds the model.

    After `pip install`, `spacy.load` opens it by name. The wheel's path goes to stdout.

    Example: spacy-eco package model dist --name contracts --pipeline en_core_web_sm
    """
    from ..wheels import build_wheel

    wheel = build_wheel(model, out, name, version, pipeline, lang, index, force)
    megabytes = wheel.stat().st_size / 1e6
    installed = wheel.name.split("-")[0]
    note(f'Wrote {megabytes:.1f} MB. After pip install, open it with spacy.load("{installed}").')
    show(wheel)
