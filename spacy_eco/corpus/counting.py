"""Exact counts of more distinct keys than fit in memory."""

import os
from typing import BinaryIO

import numpy as np

RECORD = np.dtype([("key", "u8"), ("count", "i8"), ("place", "u8")])
_BUCKET_STARTS = np.arange(1 << 10, dtype=np.uint64) << np.uint64(54)
_RECORDS_IN_MEMORY = 1 << 20


class DiskCounter:
    """Counts 64-bit hashes, and keeps for each the smallest `place` that came with it.

    Sorted runs go to a file, and are merged one range of hashes at a time.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._pending: list[np.ndarray] = []
        self._run_bounds: list[np.ndarray] = []

    def add(self, keys: np.ndarray, places: np.ndarray) -> None:
        records = np.empty(len(keys), RECORD)
        records["key"], records["count"], records["place"] = keys, 1, places
        self._pending.append(records)
        if sum(map(len, self._pending)) >= _RECORDS_IN_MEMORY:
            self._write_run()

    def most_common(self, limit: int, min_count: int) -> np.ndarray:
        """The records of the most frequent keys; among equals, the smallest place comes first."""
        self._write_run()
        best = np.empty(0, RECORD)
        if not self._run_bounds:
            return best
        bounds = np.array(self._run_bounds)
        step = max(1, len(_BUCKET_STARTS) * _RECORDS_IN_MEMORY // int(bounds[-1, -1]))
        for first in range(0, len(_BUCKET_STARTS), step):
            ranges = bounds[:, [first, min(first + step, len(_BUCKET_STARTS))]].tolist()
            records = _merged(np.concatenate([self._read(start, end) for start, end in ranges]))
            best = np.concatenate([best, records[records["count"] >= min_count]])
            if len(best) > 2 * limit:
                best = _ranked(best)[:limit]
                min_count = best["count"][-1]
        return _ranked(best)[:limit]

    def _write_run(self) -> None:
        if any(map(len, self._pending)):
            run = _merged(np.concatenate(self._pending))
            starts = np.searchsorted(run["key"], _BUCKET_STARTS)
            written = self._file.seek(0, os.SEEK_END) // RECORD.itemsize
            self._run_bounds.append(np.append(starts, len(run)) + written)
            self._file.write(run.tobytes())
        self._pending = []

    def _read(self, start: int, end: int) -> np.ndarray:
        self._file.seek(start * RECORD.itemsize)
        return np.frombuffer(self._file.read((end - start) * RECORD.itemsize), RECORD)


def _merged(records: np.ndarray) -> np.ndarray:
    if not len(records):
        return records
    records = records.take(np.argsort(records["key"]))
    firsts = np.flatnonzero(np.append(True, records["key"][1:] != records["key"][:-1]))
    merged = records.take(firsts)
    merged["count"] = np.add.reduceat(records["count"], firsts)
    merged["place"] = np.minimum.reduceat(records["place"], firsts)
    return merged


def _ranked(records: np.ndarray) -> np.ndarray:
    return records.take(np.lexsort((records["place"], -records["count"])))
