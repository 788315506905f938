"""Putting phrases to a teacher, which is the slow step, and keeping its answers."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..encoder import Adapter
from ..store.atomic import replacing
from ..text_rules import TextOrTokens

BATCH = 2048
_SAME_TEACHER = 0.02  # the distance between two answers that rounding can explain


def ask(
    teacher: Adapter,
    phrases: Sequence[list[Any]],
    spelled: Callable[[list[Any]], str],
    kept: Path | None,
    progress: Callable[[float], None],
) -> np.ndarray:
    """A unit row of float16 for each phrase, or zeros where the teacher has no answer.

    One of our own encoders gets the tokens, and any other the text that they spell.
    """
    answers = np.zeros((0, 0), np.float16)
    fingerprint = (kept and teacher.offers.fingerprint) or ""
    for start in range(0, len(phrases), BATCH):
        batch: Sequence[TextOrTokens] = phrases[start : start + BATCH]
        if not (teacher.takes_tokens or teacher.offers.text_rules):
            batch = list(map(spelled, phrases[start : start + BATCH]))
        if kept is None:
            rows = _answers(teacher, batch)
        else:
            name = hashlib.sha256(f"{fingerprint}{batch!a}".encode()).hexdigest()[:16]
            rows = _kept_answers(teacher, batch, kept / f"answers-{name}.npy")
        if not start:
            answers = np.empty((len(phrases), rows.shape[1]), np.float16)
        if rows.shape[1] != answers.shape[1]:
            raise ValueError(
                f"The teacher gave {answers.shape[1]} numbers for a phrase, and then "
                f"{rows.shape[1]}. It must always give as many."
            )
        answers[start : start + BATCH] = rows
        progress((start + len(batch)) / len(phrases))
    return answers


def remove_answers(kept: Path) -> None:
    """Delete the answers in a folder, and nothing else."""
    for path in kept.glob(f"answers-{'[0-9a-f]' * 16}.npy"):
        path.unlink()


def _answers(teacher: Adapter, batch: Sequence[TextOrTokens]) -> np.ndarray:
    try:
        return teacher.unit_vectors(batch).astype(np.float16)
    except Exception as error:
        raise ValueError(
            f"The teacher failed ({type(error).__name__}: {error}). Mend it, or give another."
        ) from error


def _kept_answers(teacher: Adapter, batch: Sequence[TextOrTokens], path: Path) -> np.ndarray:
    """Not every teacher has a fingerprint, so one phrase is asked again to tell if it changed."""
    if path.exists():
        rows = np.load(path)
        probe = int(rows.any(axis=1).argmax())
        [now] = _answers(teacher, batch[probe : probe + 1])
        if now.shape == rows[probe].shape and np.linalg.norm(now - rows[probe]) < _SAME_TEACHER:
            return rows
    rows = _answers(teacher, batch)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as partial:
        np.save(partial, rows)
    return rows
