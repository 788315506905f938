"""Keeping a model's credits with its copies, as licences such as CC BY-SA require.

A model's `meta["license"]` is one line, which every copy and every adapted model inherits. The full
text, with the sources and their notices, is a file in the folder of the installed model. This
module finds that text again from the line, and writes it into the folder of a copy.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from . import named_models
from .paths import PathLike, as_path
from .store.atomic import discard, replacing
from .store.storage import exporting, read_manifest

# Not LICENSE.txt, which may be the user's own file.
NOTICE_FILE = "LICENSE-vectors.txt"
_HEADING = "spacy-eco wrote this file. The vectors here are, or were made from, those below.\n\n"
_LICENCE_FILE_PREFIXES = ("LICENSE", "LICENCE", "NOTICE", "COPYING")

# Copies of en-v2 outlive its package, so its text is bundled.
_EN_V2_LICENCE = "CC BY-SA 4.0, from Wikipedia's contributors and others"
_EN_V2_FILE = Path(__file__).parent / "models" / "notices" / "en-v2.txt"
_SCORER_FILE = Path(__file__).parent / "models" / "matcher" / "LICENSE.txt"


class _Licensed(NamedTuple):
    """A named model, with its `meta["license"]` and the files that spell that out."""

    name: str
    fingerprint: str
    licence: str | None
    files: list[Path]


def write_notice(folder: PathLike, encoder: Any, holds_scorer: bool = False) -> None:
    """Put the encoder's licence beside its export, or remove the one of an earlier export.

    `encoder` is None for an export that holds no vectors. A matcher's holds a scorer too.
    """
    folder = as_path(folder)
    text = notice_of(encoder)
    if holds_scorer:
        text = f"{_read(_SCORER_FILE)}\n{text}"
    if not text:
        remove_notice(folder)
        return
    with exporting(folder), replacing(folder / NOTICE_FILE) as partial:
        partial.write_text(_HEADING + text, encoding="utf-8")


def remove_notice(folder: Path) -> None:
    """Delete what `write_notice` wrote, and no file of the user's."""
    path = folder / NOTICE_FILE
    if path.is_file() and _read(path).startswith(_HEADING):
        discard([path])


def notice_of(encoder: Any) -> str:
    """The licence text of the named model that an encoder is, or was made from. It may be empty."""
    meta = getattr(encoder, "meta", None)
    if not isinstance(meta, dict) or not meta.get("license"):
        return ""
    candidates = [model for model in _licensed_models() if model.licence == meta["license"]]
    if not candidates:
        return ""

    fingerprint = getattr(encoder, "fingerprint", None)
    sources = [model for model in candidates if model.fingerprint == fingerprint]
    if not sources:
        # It was changed since. Our own models' lines name their sources, so they still tell where
        # it came from. Another's line may be just "MIT", which does not.
        ours = (*named_models.BUNDLED_NAMES, *named_models.SEPARATE_NAMES)
        sources = [model for model in candidates if model.name in ours]
    return joined_texts(file for model in sources for file in model.files)


def licence_files(folder: Path) -> list[Path]:
    """The files in a folder that are named as licences and notices usually are."""
    return [
        path
        for path in sorted(folder.iterdir())
        if path.is_file() and path.name.upper().startswith(_LICENCE_FILE_PREFIXES)
    ]


def joined_texts(files: Iterable[Path]) -> str:
    """The text of these licence files, each different one once."""
    texts = [_read(path).removeprefix(_HEADING) for path in files]
    return "\n\n".join(dict.fromkeys(texts))


def _licensed_models() -> Iterator[_Licensed]:
    for name in named_models.installed_names():
        try:
            folder = named_models.installed_folder(name)
            if folder is None:
                continue
            manifest = read_manifest(folder)
        except (OSError, ValueError):
            continue  # one broken package must not keep other models from being saved
        licence = manifest["meta"].get("about", {}).get("license")
        yield _Licensed(name, manifest["fingerprint"], licence, licence_files(folder))

    en_v2 = named_models.EN_V2
    yield _Licensed(en_v2.name, en_v2.fingerprint, _EN_V2_LICENCE, [_EN_V2_FILE])


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
