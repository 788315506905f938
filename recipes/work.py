"""The folder in which a build keeps the result of each step, so that it can resume."""

from __future__ import annotations

import logging
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

logger = logging.getLogger(__name__)

Result = TypeVar("Result")


@dataclass(frozen=True)
class Work:
    """Finished steps, each in a file of its name. Delete one to have that step run again."""

    folder: Path

    def file(self, name: str, write: Callable[[Path], object]) -> Path:
        """The path of this file, which `write` makes unless an earlier run did."""
        path = self.folder / name
        if not path.exists():
            logger.info("Making %s", name)
            self.folder.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(f"{name}.partial")
            write(partial)
            partial.rename(path)
        return path

    def result(self, name: str, compute: Callable[[], Result]) -> Result:
        """What `compute` returns, or returned in an earlier run."""
        path = self.file(f"{name}.pickle", lambda path: path.write_bytes(pickle.dumps(compute())))
        return pickle.loads(path.read_bytes())
