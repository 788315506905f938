"""Exact counts of more distinct keys than fit in memory, by an external merge sort."""

import os
from typing import BinaryIO

import numpy as np

RECORD = np.dtype([("key", "u8"), ("count", "i8"), ("place", "u8")])
# A key's highest ten bits are its bucket. Hashes spread evenly over the buckets.
_BUCKETS = 1 << 10
_BUCKET_STARTS = np.arange(_BUCKETS, dtype=np.uint64) << np.uint64(54)
_RECORDS_IN_MEMORY = 1 << 20
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def hash_runs(codes: np.ndarray, starts: np.ndarray, length: int) -> np.ndarray:
    """A 64-bit hash of the `length` integers from each start on, which depends on their order."""
    hashes = np.full(len(starts), _MIXER)
    for step in range(length):
        hashes += codes[starts + step].astype(np.uint64)
        hashes = (hashes ^ (hashes >> np.uint64(29))) * _MIXER
    return hashes


class DiskCounter:
    """Counts 64-bit hashes, and keeps for each the smallest `place` that came with it.

    Whenever memory is full, the counts so far go to `file` as a sorted run. At the end the runs
    are merged, a few buckets at a time.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._pending: list[np.ndarray] = []
        # For each run, the record of the file at which each bucket starts, and then the run's end.
        self._run_bounds: list[np.ndarray] = []

    def add(self, keys: np.ndarray, places: np.ndarray) -> None:
        """Count one occurrence of each key, at the place beside it."""
        records = np.empty(len(keys), RECORD)
        records["key"] = keys
        records["count"] = 1
        records["place"] = places
        self._pending.append(records)
        if sum(map(len, self._pending)) >= _RECORDS_IN_MEMORY:
            self._write_run()

    def most_common(self, limit: int, min_count: int) -> np.ndarray:
        """The records of the most frequent keys; among equals, the smallest place comes first."""
        self._write_run()
        best = np.empty(0, RECORD)
        if not self._run_bounds:
            return best
        records_on_disk = int(self._run_bounds[-1][-1])
        buckets_at_once = max(1, _BUCKETS * _RECORDS_IN_MEMORY // records_on_disk)
        for first in range(0, _BUCKETS, buckets_at_once):
            records = self._read_buckets(first, min(first + buckets_at_once, _BUCKETS))
            best = np.concatenate([best, records[records["count"] >= min_count]])
            if len(best) > 2 * limit:
                best = _ranked(best)[:limit]
                min_count = best["count"][-1]  # a rarer key can no longer be among the best
        return _ranked(best)[:limit]

    def _write_run(self) -> None:
        pending = self._pending
        self._pending = []
        if not any(map(len, pending)):
            return
        run = _merged(np.concatenate(pending))
        bucket_starts = np.searchsorted(run["key"], _BUCKET_STARTS)
        records_before = self._file.seek(0, os.SEEK_END) // RECORD.itemsize
        self._run_bounds.append(np.append(bucket_starts, len(run)) + records_before)
        self._file.write(run.tobytes())

    def _read_buckets(self, first: int, stop: int) -> np.ndarray:
        """The whole counts of the keys in these buckets, from every run."""
        parts = []
        for bounds in self._run_bounds:
            start = int(bounds[first]) * RECORD.itemsize
            end = int(bounds[stop]) * RECORD.itemsize
            self._file.seek(start)
            parts.append(np.frombuffer(self._file.read(end - start), RECORD))
        return _merged(np.concatenate(parts))


def _merged(records: np.ndarray) -> np.ndarray:
    """One record for each key, in the keys' order."""
    if not len(records):
        return records
    records = records.take(np.argsort(records["key"]))
    starts_a_key = np.append(True, records["key"][1:] != records["key"][:-1])
    firsts = np.flatnonzero(starts_a_key)
    merged = records.take(firsts)
    merged["count"] = np.add.reduceat(records["count"], firsts)
    merged["place"] = np.minimum.reduceat(records["place"], firsts)
    return merged


def _ranked(records: np.ndarray) -> np.ndarray:
    return records.take(np.lexsort((records["place"], -records["count"])))
