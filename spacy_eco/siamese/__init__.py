"""A Siamese network that puts words and phrases in one space.

spaCy imports this package whenever it builds a pipeline, so the names load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .encoder import SiameseEncoder
    from .pairs import read_pairs

__all__ = ["SiameseEncoder", "read_pairs"]
_MODULE_OF = {"SiameseEncoder": ".encoder", "read_pairs": ".pairs"}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = import_module(_MODULE_OF[name], __name__)
    return getattr(module, name)
