"""The multilingual transformer's answers, carried into the English model's space."""

from __future__ import annotations

import numpy as np

from gensim_eco.layout import Layout
from gensim_eco.teaching.fitting import linear_map

from ..teachers import Teacher
from .meanings import unit_parts

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def carried_answers(
    teacher: Teacher, texts: list[str], known: np.ndarray, layout: Layout
) -> np.ndarray:
    """The `unit_parts` that the teacher suggests for each text.

    `known` has the meaning of each text according to the dictionaries, or zeros. The linear map
    from the teacher's space to ours is fitted to those.
    """
    answers = teacher.answers(texts).astype(np.float32)
    answers -= answers.mean(axis=0)
    is_known = known.any(axis=1)
    to_meaning = linear_map(answers[is_known], known[is_known].astype(np.float32))
    return unit_parts(answers @ to_meaning, layout)
