"""`spacy-eco info`: describe a model or an index."""

from . import options as shared
from .options import option
from .printing import json_line, print_columns


def info(
    model: str = shared.MODEL,
    verify: bool = option(False, "Check every table against its checksum.", "--verify"),
    as_json: bool = option(False, "Print one JSON object.", "--json"),
) -> None:
    """Describe a model and its index, or an index alone.

    Example: spacy-eco info en --verify
    """
    from ..facts import describe

    facts = describe(model, verify)
    if as_json:
        print(json_line({**facts, "verified": verify}))
    else:
        checked = "all match" if verify else "not checked; --verify does that"
        rows = [(name.replace("_", " "), _readable(value)) for name, value in facts.items()]
        print_columns([*rows, ("checksums", checked)])


def _readable(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_readable(item)}" for name, item in value.items())
    if isinstance(value, float):
        return f"{value:.5g}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return str(value)
