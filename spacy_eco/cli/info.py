"""`spacy-eco info`: describe a model or an index."""

from collections.abc import Sequence

from .notes import note
from .options import argument, option
from .printing import json_line, print_columns


def info(
    model: str | None = argument("A model's folder or name, or an index.", default=None),
    verify: bool = option(False, "Check every matrix against its checksum.", "--verify"),
    as_json: bool = option(False, "Print one JSON object.", "--json"),
) -> None:
    """Describe a model and its index, or an index alone. Without MODEL, list the installed models.

    Example: spacy-eco info en --verify
    """
    if model is None:
        if verify:
            raise ValueError("--verify checks one model. Give its name or its folder.")
        _list_installed(as_json)
        return

    from ..facts import describe

    facts = describe(model, verify)
    if as_json:
        print(json_line({**facts, "verified": verify}))
    else:
        checked = "all match" if verify else "not checked; --verify does that"
        rows = [(name.replace("_", " "), _readable(value)) for name, value in facts.items()]
        print_columns([*rows, ("checksums", checked)])


def _list_installed(as_json: bool) -> None:
    from gensim_eco.named_models import SEPARATE_NAMES, how_to_install

    from ..facts import describe_installed

    installed = describe_installed()
    if as_json:
        print(json_line(installed))
        return
    print_columns([(name, _summary(**facts)) for name, facts in installed.items()])
    for name in SEPARATE_NAMES:
        if name not in installed:
            note(f"{name} is not installed. {how_to_install(name)}")


def _summary(languages: Sequence[str] = (), megabytes: float = 0, error: str = "") -> str:
    return error or f"{megabytes:5.1f} MB  {' '.join(languages)}"


def _readable(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_readable(item)}" for name, item in value.items())
    if isinstance(value, float):
        return f"{value:.5g}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return str(value)
