"""The checkpoint that `train_model` keeps in its output folder, with the options of its run."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from gensim_eco import EcoWord2Vec
from gensim_eco.store.atomic import replacing
from gensim_eco.teaching.asking import remove_answers

logger = logging.getLogger(__name__)


class Checkpoint:
    """A user's own files in the same place are left alone."""

    def __init__(self, out: Path, options: dict[str, Any]) -> None:
        self.out, self.options, self.path = out, options, out / "checkpoint" / "model"
        self._options_file = self.path.with_name("spacy-eco-options.json")
        self.answers = self.path.parent  # a teacher's

    def check_new(self, force: bool) -> None:
        """Refuse to start a run where one is unfinished, unless `force` is set."""
        if self.path.parent.is_file() or (self.path.exists() and not self._options_file.exists()):
            raise FileExistsError(f"{self.path.parent} is in the way. Give another folder.")
        if self.path.exists() and not force:
            raise FileExistsError(
                f"{self.out} holds an unfinished run. Set `resume` to finish it, or `force` to "
                "start again."
            )

    def check_resumable(self, teacher_phrases: int | None) -> None:
        """Refuse to go on with no run, or with other options than its own."""
        if not (self.path.exists() and self._options_file.exists()):
            raise FileNotFoundError(
                f"{self.out} holds no unfinished run: it ended, or stopped in its first epoch. "
                "Leave out `resume`."
            )
        stored = self._stored()
        if (asked := stored.get("teacher_phrases")) and asked != teacher_phrases:
            raise ValueError(
                f"The unfinished run had a `teacher`, with `teacher_phrases` = {asked}. Give that "
                "number again, with the same teacher or another."
            )
        for name, value in self.options.items():
            if stored.get(name) != value:
                raise ValueError(
                    f"The unfinished run has {name} = {stored.get(name, 'its default')}, not "
                    f"{value}. Give the same options, or `force` in place of `resume` to start "
                    "again."
                )

    def has_plain_lower(self) -> bool:
        """Whether the run lower-cased every language alike, as release 0.1 did."""
        return self._stored().get("plain_lower", True)

    def start(self, defaults: dict[str, Any], teacher_phrases: int | None) -> Path:
        """Record a new run's options over these defaults, and give the file for its model."""
        self.path.parent.mkdir(exist_ok=True)
        options = (
            defaults | self.options | {"plain_lower": False, "teacher_phrases": teacher_phrases}
        )
        with replacing(self._options_file) as partial:
            partial.write_text(json.dumps(options, default=repr), encoding="utf-8")
        return self.path

    @contextmanager
    def kept_until_done(self) -> Iterator[None]:
        """Keep it until the whole block is done: indexing may outlast training."""
        try:
            yield
        except BaseException as error:
            if not self.path.exists():
                self.remove()
            elif isinstance(error, KeyboardInterrupt):
                logger.info("Stopped. Run it again with `resume` to go on from the last epoch.")
            raise
        self.remove()

    def remove(self) -> None:
        """Delete it, if it is ours."""
        if self._options_file.exists():
            EcoWord2Vec.remove_checkpoint(self.path)
            remove_answers(self.answers)
            self._options_file.unlink()
            with suppress(OSError):
                self.path.parent.rmdir()

    def _stored(self) -> dict[str, Any]:
        return json.loads(self._options_file.read_text(encoding="utf-8"))
