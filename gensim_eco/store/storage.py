"""The stored form of every export: a JSON manifest and one safetensors file of named tables.

The tables file is named after its content and the manifest is replaced last, in one step, so a
save that dies at any point leaves the previous export whole. Writers take turns, and a reader
whose tables are replaced under it starts again.
"""

import hashlib
import json
import mmap
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from ..paths import PathLike, as_path
from .atomic import discard, replacing, retried, swapping
from .locks import making, writing

FORMAT = "spacy-eco"
FORMAT_VERSION = 3
MANIFEST = "manifest.json"
_TABLES_FILE = re.compile(r"tables-[0-9a-f]{16}\.safetensors")
# In the metadata of each tables file, so that a leftover of ours is told from a user's file.
_MARK = {"written_by": FORMAT}
_RESTORE = "Copy the model again from its source, or export it again into a new folder."

Tables = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Store:
    """What an export holds. The tables are read-only."""

    meta: dict[str, Any]
    tables: dict[str, np.ndarray]
    fingerprint: str
    source: str

    def table(self, name: str, dtype: str | Sequence[str], *shape: int | None) -> np.ndarray:
        """The named table, refused unless it has this dtype and shape (None: any length)."""
        table = self.tables.get(name)
        if table is None:
            raise self.damaged(f"it has no table {name!r}")
        dtypes = [dtype] if isinstance(dtype, str) else dtype
        has_shape = table.ndim == len(shape) and all(
            wanted in (None, size) for wanted, size in zip(shape, table.shape, strict=True)
        )
        if not has_shape or table.dtype.name not in dtypes:
            raise self.damaged(
                f"table {name!r} is {table.dtype} {table.shape}, not {dtype} {shape}"
            )
        return table

    def damaged(self, cause: str) -> ValueError:
        """The error to raise for content that makes no sense."""
        return _damaged(self.source, cause)


class Draft(Store):
    """What is about to be stored, for its reader to check first."""

    @classmethod
    def of(cls, meta: Mapping[str, Any], tables: Tables) -> "Draft":
        """The draft of these, with `meta` as JSON would give it back."""
        return cls(json.loads(as_json(meta)), dict(tables), fingerprint="", source="")

    def damaged(self, cause: str) -> ValueError:
        return ValueError(f"The model can't be stored, as it would not load again: {cause}.")


def fingerprint(kind: str, meta: Mapping[str, Any], tables: Tables) -> str:
    """The content hash that an export of these would have. It reads every table."""
    return _manifest(kind, meta, tables)["fingerprint"]


def write_store(folder: PathLike, kind: str, meta: Mapping[str, Any], tables: Tables) -> None:
    """Write an export, replacing an earlier one of the same kind and touching nothing else."""
    folder = as_path(folder)
    manifest = _manifest(kind, meta, tables)
    with exporting(folder):
        previous = replaceable_tables_file(folder, kind)
        try:
            # One that is there already may be mapped, and then Windows can't replace it.
            if not _is_written(folder, manifest):
                _write_tables(folder / manifest["file"], tables)
            with replacing(folder / MANIFEST) as partial:
                partial.write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
        finally:
            # Whether or not that worked, clear away our tables that the manifest does not name.
            current = replaceable_tables_file(folder, kind)
            others = (path for path in tables_files(folder) if path.name != current)
            discard(path for path in others if path.name == previous or _is_marked(path))


@contextmanager
def exporting(folder: Path) -> Iterator[None]:
    """Be the only writer of a folder's export, after waiting for any other save."""
    if folder.exists() and not folder.is_dir():
        raise FileExistsError(f"{folder} is a file. Give a folder to export into.")
    with making(folder), writing(folder / MANIFEST, folder):
        yield


def tables_files(folder: Path) -> list[Path]:
    """The files there that are named as an export's tables are."""
    return [path for path in folder.glob("tables-*") if _TABLES_FILE.fullmatch(path.name)]


def read_store(folder: PathLike, kind: str, verify: bool = False) -> Store:
    """Map an export into memory, checking its structure. `verify` also hashes the tables."""
    path = as_path(folder)
    return retried(lambda: _mapped(path, read_manifest(path, kind), verify), path / MANIFEST)


def read_manifest(folder: PathLike, kind: str | None = None) -> dict[str, Any]:
    """The checked manifest of an export, of any kind unless one is named."""
    path = as_path(folder) / MANIFEST
    if not path.is_file():
        raise FileNotFoundError(
            f"{folder} is not an exported model: {path} does not exist. "
            "Give a folder written by `export` or by a spacy-eco command."
        )
    return _parse_manifest(path.read_bytes(), kind, str(path))


def store_to_bytes(kind: str, meta: Mapping[str, Any], tables: Tables) -> bytes:
    """An export as one safetensors blob that carries its manifest as metadata."""
    manifest = json.dumps(_manifest(kind, meta, tables))
    return safetensors.numpy.save(_contiguous(tables), metadata={"manifest": manifest})


def store_from_bytes(data: bytes, kind: str) -> Store:
    """Read `store_to_bytes`' output. The bytes are in memory already, so it always verifies."""
    source = "The serialized model"
    try:
        header, _ = _header(data)
        manifest = header["__metadata__"]["manifest"]
    except (ValueError, KeyError, TypeError):
        raise _damaged(source, "it has no manifest") from None
    return _checked(_parse_manifest(manifest, kind, source), data, source, verify=True)


def as_json(value: Any, **options: Any) -> str:
    """JSON in which NumPy's numbers and arrays are Python's."""

    def plain(other: Any) -> Any:
        if isinstance(other, np.generic | np.ndarray):
            return other.tolist()
        raise TypeError(
            f"An export can't hold a {type(other).__name__} ({other!r:.40}). Convert it to a "
            "string, a number, a list or a dict."
        )

    return json.dumps(value, default=plain, **options)


def pack_json(value: Any) -> np.ndarray:
    """A JSON value, such as a list of keys, as a table of bytes."""
    return np.frombuffer(as_json(value, separators=(",", ":")).encode("ascii"), np.uint8)


def unpack_json(store: Store, name: str) -> Any:
    """Read a table made by `pack_json`."""
    table = store.table(name, "uint8", None)
    try:
        return json.loads(table.tobytes())
    except ValueError:
        raise store.damaged(f"table {name!r} is not JSON") from None


def _write_tables(path: Path, tables: Tables) -> None:
    with swapping(path, "tables") as partial:
        try:
            safetensors.numpy.save_file(_contiguous(tables), partial, _MARK)
        except safetensors.SafetensorError as error:
            raise OSError(f"Can't write to {path.parent} ({error}). Is the disk full?") from None


def _is_written(folder: Path, manifest: dict[str, Any]) -> bool:
    """Whether the manifest's tables are in the folder already, and whole."""
    try:
        _mapped(folder, manifest, verify=True)
    except (ValueError, OSError):
        return False
    return True


def _is_marked(path: Path) -> bool:
    """Whether we wrote these tables: in a save that was killed, say."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return file.metadata() == _MARK
    except (safetensors.SafetensorError, OSError):
        return False


def _mapped(folder: Path, manifest: dict[str, Any], verify: bool) -> Store:
    path = folder / manifest["file"]
    if not path.is_file():
        raise FileNotFoundError(f"{path} is missing. {_RESTORE}")
    try:
        # The library checks the header against the file, but it can only copy tables out.
        with path.open("rb") as file, safetensors.safe_open(path, "numpy"):
            buffer = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except safetensors.SafetensorError as error:
        raise _damaged(path, f"it is truncated or not a safetensors file: {error}") from None
    return _checked(manifest, buffer, str(folder), verify)


def _damaged(source: object, cause: str) -> ValueError:
    return ValueError(f"{source} is damaged: {cause}. {_RESTORE}")


def _contiguous(tables: Tables) -> dict[str, np.ndarray]:
    return {name: np.ascontiguousarray(table) for name, table in tables.items()}


def _sha256(table: np.ndarray) -> str:
    return hashlib.sha256(table.reshape(-1).view(np.uint8).data).hexdigest()


def _content_hash(manifest: Mapping[str, Any]) -> str:
    content = json.dumps([manifest[key] for key in ("kind", "meta", "tables")], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()


def _manifest(kind: str, meta: Mapping[str, Any], tables: Tables) -> dict[str, Any]:
    manifest: dict[str, Any] = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "kind": kind,
        "meta": json.loads(as_json(meta, allow_nan=False)),
        "tables": {
            name: {"dtype": table.dtype.name, "shape": list(table.shape), "sha256": _sha256(table)}
            for name, table in _contiguous(tables).items()
        },
    }
    manifest["fingerprint"] = _content_hash(manifest)
    manifest["file"] = f"tables-{manifest['fingerprint'][:16]}.safetensors"
    return manifest


def _parse_manifest(text: str | bytes, kind: str | None, source: str) -> dict[str, Any]:
    try:
        manifest = json.loads(text)
    except ValueError:
        raise _damaged(source, "it is truncated or not JSON") from None
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise ValueError(f"{source} was not written by spacy-eco. Give a folder that it exported.")
    version = manifest.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ValueError(
            f"{source} has format version {version}, and this spacy-eco reads up to "
            f"{FORMAT_VERSION}. Upgrade spacy-eco."
        )
    if not _is_as_written(manifest):
        raise _damaged(source, "it was altered after it was written")
    if kind not in (None, manifest["kind"]):
        raise ValueError(
            f"{source} describes an export of kind {manifest['kind']!r}, not {kind!r}. "
            "Give another folder."
        )
    return manifest


def _is_as_written(manifest: dict[str, Any]) -> bool:
    try:
        return (
            manifest["format_version"] in range(1, FORMAT_VERSION + 1)
            and manifest["fingerprint"] == _content_hash(manifest)
            and _TABLES_FILE.fullmatch(manifest["file"]) is not None
        )
    except (KeyError, TypeError):
        return False


def replaceable_tables_file(folder: Path, kind: str) -> str | None:
    """The tables file of the export being replaced. Anything else in the way is refused."""
    if not (folder / MANIFEST).exists():
        return None
    try:
        return str(read_manifest(folder, kind)["file"])
    except (ValueError, FileNotFoundError):
        raise FileExistsError(
            f"{folder / MANIFEST} is in the way: this version did not write it for an export of "
            f"kind {kind!r}. Export into another folder, or delete that file."
        ) from None


def _header(buffer: bytes | mmap.mmap) -> tuple[dict[str, Any], int]:
    """The JSON header of a safetensors file, and where its tables start. 8 bytes give its size."""
    end = 8 + int.from_bytes(buffer[:8], "little")
    return json.loads(buffer[8:end]), end


def _checked(manifest: dict[str, Any], data: bytes | mmap.mmap, source: str, verify: bool) -> Store:
    """Views of the tables that the manifest lists, which must be as the file's header has them."""
    store = Store(manifest["meta"], {}, manifest["fingerprint"], source)
    for name, entry in manifest["tables"].items():
        table = _view(data, name, entry)
        if table is None:
            raise store.damaged(f"table {name!r} is missing, truncated or not as its manifest says")
        if verify and _sha256(table) != entry["sha256"]:
            raise store.damaged(f"table {name!r} does not match its checksum")
        store.tables[name] = table
    return store


def _view(data: bytes | mmap.mmap, name: str, entry: dict[str, Any]) -> np.ndarray | None:
    """One table without a copy, or None if the file has no such table as the manifest's `entry`."""
    try:
        header, start = _header(data)
        stored = header[name]
        first_byte, end_byte = stored["data_offsets"]
        table_bytes = np.frombuffer(data, np.uint8, offset=start)[first_byte:end_byte]
        table = table_bytes.view(entry["dtype"]).reshape(entry["shape"])
        if not table.size:
            table = np.empty_like(table)  # has the strides of its copies, which joblib hashes
        dtype_code = f"{table.dtype.kind.upper()}{8 * table.itemsize}"  # as in F32
        is_same = stored["dtype"] == dtype_code and stored["shape"] == entry["shape"]
    except (ValueError, KeyError, TypeError):
        return None
    return table if is_same else None
