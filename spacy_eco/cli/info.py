"""`spacy-eco info`."""

from . import options as shared
from .options import option
from .terminal import json_line, print_columns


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
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    return f"{value:,}" if isinstance(value, int) else f"{value:.5g}"
