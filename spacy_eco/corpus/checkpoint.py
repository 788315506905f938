"""The checkpoint that `train_model` keeps in its output folder, so that a stopped run can go on."""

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
    """A folder with the model after its last epoch, the run's options and a teacher's answers.

    The file of options marks the folder as ours. A user's files in the same place are left alone.

    Args:
        out: the run's output folder.
        options: those of this run that must be the same when it is resumed.
        teacher_phrases: as given to this run, or None if it has no teacher.
    """

    def __init__(self, out: Path, options: dict[str, Any], teacher_phrases: int | None) -> None:
        self.out = out
        self.options = options
        self.teacher_phrases = teacher_phrases
        self.folder = out / "checkpoint"
        self.model_file = self.folder / "model"
        self._options_file = self.folder / "spacy-eco-options.json"

    def check_new(self, force: bool) -> None:
        """Refuse to start a run where one is unfinished, unless `force` is set."""
        holds_anothers_model = self.model_file.exists() and not self._options_file.exists()
        if self.folder.is_file() or holds_anothers_model:
            raise FileExistsError(f"{self.folder} is in the way. Give another folder.")
        if self.model_file.exists() and not force:
            raise FileExistsError(
                f"{self.out} holds an unfinished run. Set `resume` to finish it, or `force` to "
                "start again."
            )

    def check_resumable(self) -> None:
        """Refuse to go on with no run, or with other options than it had."""
        if not (self.model_file.exists() and self._options_file.exists()):
            raise FileNotFoundError(
                f"{self.out} holds no unfinished run: it ended, or stopped in its first epoch. "
                "Leave out `resume`."
            )
        stored = self._stored_options()
        stored_phrases = stored.get("teacher_phrases")
        if stored_phrases and stored_phrases != self.teacher_phrases:
            raise ValueError(
                f"The unfinished run had a `teacher`, with `teacher_phrases` = {stored_phrases}. "
                "Give that number again, with the same teacher or another."
            )
        for name, value in self.options.items():
            if stored.get(name) != value:
                raise ValueError(
                    f"The unfinished run has {name} = {stored.get(name, 'its default')}, not "
                    f"{value}. Give the same options, or `force` in place of `resume` to start "
                    "again."
                )

    def has_plain_lower(self) -> bool:
        """Whether the stopped run lower-cased every language alike, as release 0.1 did."""
        return self._stored_options().get("plain_lower", True)

    def start(self, defaults: dict[str, Any]) -> Path:
        """Record a new run's options over these defaults, and give the file for its model."""
        self.folder.mkdir(exist_ok=True)
        record = defaults | self.options
        record["plain_lower"] = False
        record["teacher_phrases"] = self.teacher_phrases
        with replacing(self._options_file) as partial:
            partial.write_text(json.dumps(record, default=repr), encoding="utf-8")
        return self.model_file

    @contextmanager
    def kept_until_done(self) -> Iterator[None]:
        """Remove the checkpoint only when the whole block is done: indexing takes long too."""
        try:
            yield
        except BaseException as error:
            if not self.model_file.exists():
                self.remove()  # no epoch was saved, so there is nothing to resume
            elif isinstance(error, KeyboardInterrupt):
                logger.info("Stopped. Run it again with `resume` to go on from the last epoch.")
            raise
        self.remove()

    def remove(self) -> None:
        """Delete the checkpoint, if it is ours."""
        if not self._options_file.exists():
            return
        EcoWord2Vec.remove_checkpoint(self.model_file)
        remove_answers(self.folder)
        self._options_file.unlink()
        with suppress(OSError):  # the folder stays if the user has put something in it
            self.folder.rmdir()

    def _stored_options(self) -> dict[str, Any]:
        return json.loads(self._options_file.read_text(encoding="utf-8"))
