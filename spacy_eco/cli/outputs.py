"""Checks on where a command will write, made before it starts work."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

Force = Annotated[bool, typer.Option("--force", "-f", help="Replace earlier output.")]


def check_output_file(path: Path, force: bool) -> None:
    """Refuse a file that can't be written, or that exists unless `force` is set."""
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"The folder {path.parent} does not exist. Create it first.")
    if path.is_file() and not force:
        raise FileExistsError(f"{path} exists. Give another name, or --force to replace it.")


def check_output_folder(folder: Path, kind: str, force: bool) -> None:
    """Refuse a folder that can't take an export of this kind, or has one unless `force` is set."""
    from gensim_eco.io.storage import MANIFEST, read_manifest

    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise FileExistsError(f"{nearest} is a file. Give a folder to write into.")
    if not os.access(nearest, os.W_OK):
        raise PermissionError(f"{nearest} can't be written to. Give another folder.")
    if not (folder / MANIFEST).exists():
        return
    try:
        read_manifest(folder, kind)
    except ValueError:
        raise FileExistsError(
            f"{folder / MANIFEST} is in the way, and this command did not write it. "
            "Give another folder."
        ) from None
    if not force:
        raise FileExistsError(
            f"{folder} holds earlier output. Give another folder, or --force to replace it."
        )
