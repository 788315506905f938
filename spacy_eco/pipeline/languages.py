"""Whether a model suits a pipeline's language."""

_ANY_LANGUAGE = (None, "xx")  # not recorded, or spaCy's code for several languages


def languages_differ(model_lang: str | None, pipeline_lang: str | None) -> bool:
    """Whether each is for one language, and not the same one."""
    if model_lang in _ANY_LANGUAGE or pipeline_lang in _ANY_LANGUAGE:
        return False
    return model_lang != pipeline_lang
