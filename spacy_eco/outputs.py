"""Checks on where a job will write, made before it starts work."""

import os
from pathlib import Path

from gensim_eco.io.storage import replaceable_tables_file


def check_output_file(path: Path, force: bool, *suffixes: str) -> None:
    """Refuse a file that can't be written, or that exists unless `force` is set."""
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"Can't tell the format of {path}. End it in {' or '.join(suffixes)}.")
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give the name of a file.")
    if path.is_file() and not force:
        raise FileExistsError(f"{path} exists. Give another name, or set `force` to replace it.")


def check_output_folder(folder: Path, kind: str, force: bool) -> None:
    """Refuse a folder that can't take an export of this kind, or has one unless `force` is set."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise FileExistsError(f"{nearest} is a file. Give a folder to write into.")
    if not os.access(nearest, os.W_OK):
        raise PermissionError(f"{nearest} can't be written to. Give another folder.")
    if replaceable_tables_file(folder, kind) and not force:
        raise FileExistsError(
            f"{folder} holds earlier output. Give another folder, or set `force` to replace it."
        )
