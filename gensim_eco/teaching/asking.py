"""Putting texts to a teacher, and keeping its answers on disk so that a stopped run can go on.

Asking is the slow step of teaching. Each batch of answers is one file, named by a hash of the
teacher and the batch's texts, so an answer is never taken for another question's.
"""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..encoder import Adapter
from ..store.atomic import replacing
from ..text_rules import TextOrTokens, TextRules

BATCH = 2048
NO_ANSWERS = "The teacher gave zeros for every word. Give one that knows the language."
_ROUNDING_DISTANCE = 0.02  # two answers that are nearer than this come from the same teacher
_HASH_DIGITS = 16


def ask(
    teacher: Adapter,
    questions: Sequence[list[Any]],
    rules: TextRules,
    checkpoint: Path | None = None,
    progress: Callable[[float], None] | None = None,
) -> np.ndarray:
    """A unit row of float16 for each question, or zeros where the teacher has no answer.

    Args:
        teacher: the encoder to ask.
        questions: lists of tokens.
        rules: of the tokens' text, which say whether to put spaces between them.
        checkpoint: a folder that keeps the answers, and may hold those of an earlier call.
        progress: is passed the share of the questions that is answered.
    """
    answers = np.zeros((0, 0), np.float16)
    fingerprint = ""
    if checkpoint is not None:  # a fingerprint can take seconds
        fingerprint = teacher.offers.fingerprint or ""

    for start in range(0, len(questions), BATCH):
        batch = _as_accepted(teacher, questions[start : start + BATCH], rules)
        if checkpoint is None:
            rows = _fresh_answers(teacher, batch)
        else:
            rows = _kept_answers(teacher, batch, checkpoint / _file_name(fingerprint, batch))

        if start == 0:
            answers = np.empty((len(questions), rows.shape[1]), np.float16)
        if rows.shape[1] != answers.shape[1]:
            raise ValueError(
                f"The teacher gave {answers.shape[1]} numbers for a phrase, and then "
                f"{rows.shape[1]}. It must always give as many."
            )
        answers[start : start + BATCH] = rows
        if progress is not None:
            progress((start + len(batch)) / len(questions))
    return answers


def check_teacher_answers(teacher: Adapter, words: list[Any], rules: TextRules) -> None:
    """Refuse a teacher that can't encode a corpus's `words`, which come commonest first."""
    # Texts of two lengths, since a transformer may fail only when it has to pad one of them.
    if ask(teacher, [words[:1], words[:3]], rules).any():
        return
    # The commonest words may be stop words, which some teachers drop.
    for start in range(0, len(words), BATCH):
        if ask(teacher, [[word] for word in words[start : start + BATCH]], rules).any():
            return
    raise ValueError(NO_ANSWERS)


def remove_answers(checkpoint: Path) -> None:
    """Delete the answers in a folder, and nothing else."""
    any_hash = "[0-9a-f]" * _HASH_DIGITS
    for path in checkpoint.glob(f"answers-{any_hash}.npy"):
        path.unlink()


def _as_accepted(
    teacher: Adapter, batch: Sequence[list[Any]], rules: TextRules
) -> Sequence[TextOrTokens]:
    """The tokens for an encoder that takes them, and for any other the text that they spell."""
    if teacher.takes_tokens or teacher.offers.text_rules:
        return batch
    separator = " " if rules.spaces else ""
    return [separator.join(map(str, tokens)) for tokens in batch]


def _file_name(fingerprint: str, batch: Sequence[TextOrTokens]) -> str:
    digest = hashlib.sha256(f"{fingerprint}{batch!a}".encode()).hexdigest()
    return f"answers-{digest[:_HASH_DIGITS]}.npy"


def _fresh_answers(teacher: Adapter, batch: Sequence[TextOrTokens]) -> np.ndarray:
    try:
        return teacher.unit_vectors(batch).astype(np.float16)
    except Exception as error:  # the teacher is anybody's code
        raise ValueError(
            f"The teacher failed ({type(error).__name__}: {error}). Mend it, or give another."
        ) from error


def _kept_answers(teacher: Adapter, batch: Sequence[TextOrTokens], path: Path) -> np.ndarray:
    """The answers in the file if they are this teacher's, or else new ones, which it then holds."""
    if path.exists():
        rows = np.load(path)
        if _answers_alike(teacher, batch, rows):
            return rows
    rows = _fresh_answers(teacher, batch)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as partial:
        np.save(partial, rows)
    return rows


def _answers_alike(teacher: Adapter, batch: Sequence[TextOrTokens], kept: np.ndarray) -> bool:
    """Whether the teacher repeats one of the kept answers. Not every teacher has a fingerprint."""
    first_answered = int(kept.any(axis=1).argmax())
    [now] = _fresh_answers(teacher, [batch[first_answered]])
    before = kept[first_answered]
    return now.shape == before.shape and bool(np.linalg.norm(now - before) < _ROUNDING_DISTANCE)
