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

PICKLE_VERSION = 3


class SafeSaveLoad(utils.SaveLoad):
    """The `save` and `load` of the model and of its vectors."""

    # The attributes that are left out of a pickle, such as caches.
    _transient: tuple[str, ...] = ()

    def save(self, fname_or_handle: Any, *args: Any, **kwargs: Any) -> None:
        """Pickle to a path or an open file, for `load`. A failed save leaves the old file whole.

        To share vectors, prefer `export`, whose files run no code when they are opened.

        Args:
            fname_or_handle: a path, or a file that is open for writing bytes.
            *args: gensim's `separately`, `sep_limit`, `ignore` and `pickle_protocol`. By default,
                arrays of over 10 million numbers go into files of their own.
            **kwargs: the same, by name.

        >>> from gensim_eco import EcoWord2Vec
        >>> model = EcoWord2Vec([["red", "tape"]] * 9, vector_size=12, sample=0)
        >>> model.save("saved.model")
        """
        self.check_storable()
        if isinstance(fname_or_handle, os.PathLike):
            fname_or_handle = os.fspath(fname_or_handle)
        super().save(fname_or_handle, *args, **kwargs)

    @classmethod
    def load(cls, fname: PathLike, mmap: str | None = None, rethrow: bool = False) -> Any:
        """Open what `save` wrote. It runs pickle: load only files that you trust.

        Args:
            fname: the path that was given to `save`.
            mmap: "r" maps the arrays that have files of their own, and does not read them.
            rethrow: has no effect. gensim's `Word2Vec.load` takes it.

        Returns:
            The model or the vectors, as an object of this class.

        >>> from gensim_eco import EcoWord2Vec
        >>> EcoWord2Vec([["red", "tape"]] * 9, vector_size=12, sample=0).save("loaded.model")
        >>> "tape" in EcoWord2Vec.load("loaded.model").wv
        True
        """
        fname = str(as_path(fname)) if cls._is_local(fname) else str(fname)
        if Path(fname).is_dir():
            raise IsADirectoryError(f"{fname} is a folder. Open an export with load_vectors().")
        # Not super().load: Word2Vec's would go on to mend the object as one of an old gensim.
        plain_load = utils.SaveLoad.load.__func__
        try:
            loaded = retried(lambda: plain_load(cls, fname, mmap), Path(fname))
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
        version = state.pop("_pickle_version")
        if version > PICKLE_VERSION:
            raise _NewerFormat(
                f"has format version {version}, and this spacy-eco reads up to {PICKLE_VERSION}. "
                "Upgrade spacy-eco."
            )
        self.__dict__.update(state)

    def check_storable(self) -> None:
        """Refuse a state that would not load again. `save` calls it first."""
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
        options = (separately, sep_limit, ignore, pickle_protocol)
        if not self._is_local(fname):
            utils.SaveLoad._smart_save(clone, fname, *options)
            return

        path = as_path(fname)
        if path.is_file():
            path = path.resolve()  # the arrays go beside a link's target
        tag = f"eco-{secrets.token_hex(4)}"
        clone._array_tag = tag
        lock = writing(path) if is_replaceable(path) else nullcontext()  # a pipe needs none
        with lock:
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
            earlier_arrays = _array_files(path) - _array_files(path, tag)
            discard(earlier_arrays)

    def _load_specials(self, fname: str, *args: Any) -> None:
        tag = self.__dict__.pop("_array_tag", None)
        if tag:
            # The arrays are beside a link's target, unless they were linked one by one too.
            if Path(fname).is_symlink() and not _array_files(Path(fname), tag):
                fname = str(Path(fname).resolve())
            fname = f"{fname}.{tag}"
        super()._load_specials(fname, *args)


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
