"""The ways of averaging gensim's vectors that ECO is compared with."""

from __future__ import annotations

from typing import Any

from gensim_eco.evaluation import AveragedVectors


def averages(wv: Any) -> dict[str, AveragedVectors]:
    """Each splits phrases by the same rules as ECO, so neither side gains from splitting."""
    return {
        "mean": AveragedVectors(wv),
        "centred": AveragedVectors(wv, centre=True),
        "centred, SIF": AveragedVectors(wv, centre=True, sif=True),
    }
