"""Checking the sources that `sources.yaml` lists, and crediting them in a model."""

from __future__ import annotations

import hashlib
import textwrap
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Any

import srsly

LIST = Path(__file__).with_name("sources.yaml")


@dataclass(frozen=True)
class Source:
    """An entry of the list. `files` has each file's SHA-256, by its path in the data folder."""

    name: str
    by: str
    address: str
    version: str
    licence: str
    used_by: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)

    def credit(self) -> str:
        """An item of a licence file's list."""
        text = f"{self.name}, by {self.by.rstrip('.')}. {self.licence}. {self.address}"
        return textwrap.fill(
            text, 100, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False
        )


def listed(section: str) -> list[Source]:
    """The entries under "data", "packages" or "teachers"."""
    return [Source(**entry) for entry in srsly.read_yaml(LIST)[section]]


def data_of(use: str) -> list[Source]:
    """The data that a model learns from, or that is read for "leaks"."""
    return [source for source in listed("data") if use in source.used_by]


def packages_of(use: str) -> list[Source]:
    """The packages that bring a model's data."""
    return [source for source in listed("packages") if use in source.used_by]


def checksums(sources: list[Source]) -> dict[str, str]:
    """The SHA-256 of each of their files."""
    return {path: checksum for source in sources for path, checksum in source.files.items()}


def check_files(sources: list[Source], data: Path) -> None:
    """Refuse a data folder that would give another model than the list describes."""
    for source in sources:
        for name, checksum in source.files.items():
            path = data / name
            if not path.is_file():
                raise SystemExit(f"{path} is missing. It is {source.name}: see {source.address}")
            if hashlib.sha256(path.read_bytes()).hexdigest() != checksum:
                raise SystemExit(
                    f"{path} is not the file that {LIST} lists. Restore it, or put its version and "
                    "checksum into the list and start with an empty work folder."
                )


def check_packages(use: str) -> None:
    """Refuse other versions of the packages that bring a model's data."""
    for package in packages_of(use):
        installed = metadata.version(package.name)
        if installed != package.version:
            raise SystemExit(
                f"{package.name} is at {installed}, and {LIST} lists {package.version}. "
                f"Run `pip install {package.name}=={package.version}`."
            )


def versions(sources: list[Source]) -> dict[str, Any]:
    """The version of each of some packages or teachers, for a manifest."""
    return {source.name: source.version for source in sources}
