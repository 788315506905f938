"""Which model suits a pipeline's language."""

from collections.abc import Mapping
from typing import Any

SEVERAL = "xx"  # spaCy's code for several languages, and the name of our model for them
# Those of that model besides English. They must be known before it is installed.
LANGUAGES_OF_XX = ("de", "fr", "es", "it", "pt", "nl", "pl", "ru")


def model_name_for(lang: str | None) -> str | None:
    """The name of our model for a language, if we have one."""
    if lang == "en":
        return "en"
    return SEVERAL if lang in (SEVERAL, *LANGUAGES_OF_XX) else None


def languages_of(meta: Mapping[str, Any]) -> list[str]:
    """The languages that a model's `meta` records. There may be none."""
    listed = [meta.get("lang"), *meta.get("languages", ())]
    return [lang for lang in dict.fromkeys(listed) if lang not in (None, SEVERAL)]


def lacks_language(meta: Mapping[str, Any], lang: str | None) -> bool:
    """Whether a model with this `meta` is known to be for other languages only."""
    known = languages_of(meta)
    return bool(known) and lang not in (None, SEVERAL, *known)


def named_languages(meta: Mapping[str, Any]) -> str:
    """As in "the language 'en'", for a message."""
    known = languages_of(meta)
    noun = "language" if len(known) == 1 else "languages"
    return f"the {noun} {', '.join(map(repr, known))}"


def advice_for(lang: str | None) -> str:
    """How to get a model for a language."""
    from gensim_eco.named_models import how_to_install, installed_folder

    name = model_name_for(lang)
    if name is None:
        return (
            f"Train one with `spacy_eco.train_model(CORPUS, OUT, lang={lang!r})`, or add the "
            "language to a model with `spacy-eco add-language`."
        )
    if installed_folder(name) is None:
        return f"The model {name!r} knows it. {how_to_install(name)}"
    return f"The model {name!r} knows it."
