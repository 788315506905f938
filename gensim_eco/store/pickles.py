"""gensim's pickle-based `save` and `load`, made safe against a save that fails halfway.

gensim keeps large arrays in files of their own and overwrites them one by one. Here each save
tags its array files afresh and replaces the pickle, which names the tag, in one last step. Saves
to one path take turns, and a load whose arrays are replaced under it starts again.
"""

import copy
import os
import pickle
import re
import secrets
import shutil
import zipfile
import zlib
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from gensim import utils

from ..paths import PathLike, as_path
from .atomic import discard, is_replaceable, partial_folder, replacing, retried
from .locks import writing

PICKLE_VERSION = 2


class SafeSaveLoad(utils.SaveLoad):
    """Mixed into the model and its vectors."""

    _transient: tuple[str, ...] = ()

    def save(self, fname_or_handle: Any, *args: Any, **kwargs: Any) -> None:
        """Pickle to a path or an open file, for `load`. A failed save leaves the old file whole.

        It takes gensim's `separately`, `sep_limit`, `ignore` and `pickle_protocol`. By default,
        arrays of over 10 million numbers go into files of their own. See also `export`.
        """
        self.check_storable()
        if isinstance(fname_or_handle, os.PathLike):
            fname_or_handle = os.fspath(fname_or_handle)
        super().save(fname_or_handle, *args, **kwargs)

    @classmethod
    def load(cls, fname: PathLike, mmap: str | None = None, rethrow: bool = False) -> Any:
        """Open what `save` wrote. It runs pickle: load only files that you trust.

        `mmap="r"` maps the arrays that have files of their own. `rethrow` has no effect.
        """
        fname = str(as_path(fname)) if cls._is_local(fname) else str(fname)
        if Path(fname).is_dir():
            raise IsADirectoryError(f"{fname} is a folder. Open an export with load_vectors().")
        try:
            loaded = retried(lambda: utils.SaveLoad.load.__func__(cls, fname, mmap), Path(fname))
        except FileNotFoundError as error:
            raise FileNotFoundError(
                f"{error.filename} is missing. A saved model is one file and the .npy files that "
                "start with its name: copy or rename them all together."
            ) from None
        except _NewerFormat as error:
            raise ValueError(f"{fname} {error}") from None
        except (pickle.PickleError, EOFError, ValueError, zlib.error, zipfile.BadZipFile) as error:
            raise ValueError(
                f"{fname} or one of its array files is truncated, or was not written by save() "
                f"({error}). Copy the model again from its source."
            ) from error
        if not isinstance(loaded, cls):
            raise WrongModelError(
                f"{fname} holds a {type(loaded).__name__}, not an {cls.__name__}. Open it with "
                f"{type(loaded).__name__}.load; a model without offset tables can't be converted."
            )
        return loaded

    def __getstate__(self) -> dict[str, Any]:
        state = {key: value for key, value in vars(self).items() if key not in self._transient}
        return state | {"_pickle_version": PICKLE_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if (version := state.pop("_pickle_version")) > PICKLE_VERSION:
            raise _NewerFormat(
                f"has format version {version}, and this spacy-eco reads up to {PICKLE_VERSION}. "
                "Upgrade spacy-eco."
            )
        self.__dict__.update(state)

    def check_storable(self) -> None:
        raise NotImplementedError

    @staticmethod
    def _is_local(fname: Any) -> bool:
        return isinstance(fname, str | os.PathLike) and "://" not in str(fname)

    def _smart_save(
        self, fname: str, separately: Any, sep_limit: int, ignore: Any, pickle_protocol: int
    ) -> None:
        # gensim takes attributes off while it saves and can fail to put them back; give it copies.
        clone = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, SafeSaveLoad):
                setattr(clone, name, copy.copy(value))
        options = separately, sep_limit, ignore, pickle_protocol
        if not self._is_local(fname):
            utils.SaveLoad._smart_save(clone, fname, *options)
            return
        path = as_path(fname)
        path = path.resolve() if path.is_file() else path  # the arrays go beside a link's target
        tag = clone._array_tag = f"eco-{secrets.token_hex(4)}"
        with writing(path) if is_replaceable(path) else nullcontext():
            with replacing(path) as partial:
                # Once the pickle is written, the new arrays may be in use: never drop them.
                try:
                    clone._save_specials(f"{path}.{tag}", *options, *self._adapt_by_suffix(fname))
                    for array_file in _array_files(path, tag):
                        with array_file.open("rb+") as file:
                            os.fsync(file.fileno())
                    utils.pickle(clone, str(partial), pickle_protocol)
                except BaseException:
                    discard(_array_files(path, tag))
                    raise
            discard(_array_files(path) - _array_files(path, tag))

    def _load_specials(self, fname: str, *args: Any) -> None:
        tag = self.__dict__.pop("_array_tag", None)
        if tag and Path(fname).is_symlink() and not _array_files(Path(fname), tag):
            fname = str(Path(fname).resolve())
        super()._load_specials(f"{fname}.{tag}" if tag else fname, *args)


class WrongModelError(TypeError, AttributeError):
    """The file holds another class. gensim raises AttributeError here, so this is one too."""


class _NewerFormat(Exception):
    """Not a ValueError, which `load` would report as damage."""


def remove_saved(path: PathLike) -> None:
    """Delete a saved model with its array files."""
    path = as_path(path).resolve()
    if path.parent.is_dir():
        with writing(path):
            path.unlink(missing_ok=True)
            discard(_array_files(path))
            shutil.rmtree(partial_folder(path), ignore_errors=True)


def _array_files(path: Path, tag: str = "eco-[0-9a-f]{8}") -> set[Path]:
    """The array files that saves to this path have written, or those of one tag."""
    pattern = re.compile(rf"{re.escape(path.name)}\.{tag}\.(wv\.)?\w+\.np[yz]")
    return {file for file in path.parent.glob("*.np[yz]") if pattern.fullmatch(file.name)}
