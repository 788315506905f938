"""Order-sensitive vectors for any span in spaCy: `nlp.add_pipe("eco_phrase_vectors")`."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .component import EcoPhraseVectors
    from .siamese import SiameseEncoder, read_pairs

__all__ = ["EcoPhraseVectors", "SiameseEncoder", "read_pairs"]

# spaCy imports this package whenever any pipeline is made, so nothing is imported until it is used.
_MODULES = {"EcoPhraseVectors": "component", "SiameseEncoder": "siamese", "read_pairs": "siamese"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
