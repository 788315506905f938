"""A Siamese network that puts words and phrases in one space.

spaCy imports this package whenever it builds a pipeline, so the names load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .encoder import SiameseEncoder
    from .pairs import read_pairs

__all__ = ["SiameseEncoder", "read_pairs"]
_MODULES = {"SiameseEncoder": ".encoder", "read_pairs": ".pairs"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)
