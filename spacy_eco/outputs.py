"""Checks on where a job will write, made before it starts work, and its claims on those places."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path

# gensim_eco is imported late, since every command is a job and `--help` must answer at once.

# The running job's locks, and the folders that it made. Outside a job there are none.
_CLAIMS: ContextVar[ExitStack | None] = ContextVar("claims", default=None)


@contextmanager
def job() -> Iterator[None]:
    """Until the block or the decorated function ends, what it checks below has no other writer."""
    with ExitStack() as claims:
        token = _CLAIMS.set(claims)
        try:
            yield
        finally:
            _CLAIMS.reset(token)


def check_output_file(path: Path, force: bool, *suffixes: str) -> None:
    """Refuse a file that can't be written, or that exists unless `force` is set."""
    from gensim_eco.store.atomic import is_replaceable
    from gensim_eco.store.locks import claiming

    if path.suffix.lower() not in suffixes:
        raise ValueError(f"Can't tell the format of {path}. End it in {' or '.join(suffixes)}.")
    if is_replaceable(path):
        make_folder(path.resolve().parent)
        _hold_for_job(claiming(path))
    if path.is_file() and not force:
        raise FileExistsError(f"{path} exists. Give another name, or set `force` to replace it.")


def check_output_folder(folder: Path, kind: str, force: bool) -> None:
    """Refuse a folder that can't take an export of this kind, or has one unless `force` is set."""
    from gensim_eco.store.storage import replaceable_tables_file

    claim_folder(folder)
    if replaceable_tables_file(folder, kind) and not force:
        raise FileExistsError(
            f"{folder} holds earlier output. Give another folder, or set `force` to replace it."
        )


def claim_folder(folder: Path) -> None:
    """Refuse a folder that can't be written to, or that another job exports to."""
    from gensim_eco.store.locks import claiming
    from gensim_eco.store.storage import MANIFEST

    make_folder(folder)
    _hold_for_job(claiming(folder / MANIFEST, folder))


def make_folder(folder: Path) -> None:
    """Refuse a folder that can't be written to. A job makes it, and removes it if unused."""
    from gensim_eco.store.locks import making

    # The folder may not exist yet, and then it is the nearest one above that must take it.
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise FileExistsError(f"{nearest} is a file. Give a folder to write into.")
    if not os.access(nearest, os.W_OK):
        raise PermissionError(f"{nearest} can't be written to. Give another folder.")
    _hold_for_job(making(folder))


def _hold_for_job(claim: AbstractContextManager[None]) -> None:
    claims = _CLAIMS.get()
    if claims is not None:
        claims.enter_context(claim)
