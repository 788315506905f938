"""The pairs that the benchmarks score, which must never be training pairs."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from gensim_eco.evaluation import JobBenchmarks, benchmark_pairs

from .data import bare, read_table

Pair = tuple[str, str]


class Leaks:
    """Tells which entries of a source hold a benchmark's pair. Case and marks don't count."""

    def __init__(
        self, phrase_pairs: Iterable[Pair], other_pairs: Iterable[Pair], autofj_names: Iterable[str]
    ) -> None:
        self._in_phrase_benchmarks = _partners(phrase_pairs)
        self._elsewhere = _partners(other_pairs)
        self._autofj_names = set(map(bare, autofj_names))

    @classmethod
    def read(cls, data: Path, more_pairs: Iterable[Pair] = ()) -> Leaks:
        """The pairs of every split of every English benchmark in the data folder."""
        other_pairs = itertools.chain(_job_pairs(data), _meaning_pairs(data), more_pairs)
        return cls(benchmark_pairs(data / "benchmarks"), other_pairs, _autofj_names(data))

    def is_pair(self, first: str, second: str) -> bool:
        """Whether some benchmark compares the two, or looks one up to find the other."""
        return bare(second) in self._partners_of(bare(first))

    def is_within_entry(self, texts: list[str]) -> bool:
        """Whether one of an entry's texts is paired with anything that the entry mentions."""
        return _mentions_a_partner(texts, self._in_phrase_benchmarks, self._elsewhere)

    def is_within_definition(self, term: str, definition: str) -> bool:
        """The same for one definition. The phrase benchmarks were cut from such definitions."""
        is_cut_from_it = _mentions_a_partner([term, definition], self._in_phrase_benchmarks)
        return is_cut_from_it or self.is_pair(term, definition)

    def without_paired(self, names: list[str]) -> list[str]:
        """Names of one thing, without any that is paired with another.

        Both sides of a pair go, or a third name would draw them together.
        """
        forms = set(map(bare, names))
        paired = {form for form in forms if self._partners_of(form) & (forms - {form})}
        return [name for name in names if bare(name) not in paired]

    def is_autofj_name(self, name: str) -> bool:
        """Whether AutoFJ lists it or looks it up."""
        return bare(name) in self._autofj_names

    def _partners_of(self, form: str) -> set[str]:
        return self._in_phrase_benchmarks.get(form, set()) | self._elsewhere.get(form, set())


def _mentions_a_partner(texts: list[str], *partner_tables: dict[str, set[str]]) -> bool:
    forms = [bare(text) for text in texts]
    whole = f" {' | '.join(forms)} "
    for form, partners in itertools.product(forms, partner_tables):
        for partner in partners.get(form, ()):
            # A word that is only a part of the text itself, as "dog" of "hot dog", is no mention.
            if f" {partner} " in whole.replace(f" {form} ", " | "):
                return True
    return False


def _partners(pairs: Iterable[Pair]) -> dict[str, set[str]]:
    pairs = list(pairs)
    form_of = {text: bare(text) for text in set(itertools.chain.from_iterable(pairs))}
    partners = defaultdict(set)
    for first, second in pairs:
        partners[form_of[first]].add(form_of[second])
        partners[form_of[second]].add(form_of[first])
    return dict(partners)


def _job_pairs(data: Path) -> Iterator[Pair]:
    for split in ("dev", "test"):
        jobs = JobBenchmarks(data / "jobs", split)
        for rows in jobs.similarities.values():
            yield from ((row["a"], row["b"]) for row in rows)
        for task in itertools.chain.from_iterable(jobs.look_ups.values()):
            yield from task.answered_pairs()


def _meaning_pairs(data: Path) -> Iterator[Pair]:
    for row in read_table(data, "meanings/flips"):
        reverse = " ".join(reversed(row["compound"].split()))
        meanings = (row["meaning"], row["reverse_meaning"])
        yield from itertools.product((row["compound"], reverse), meanings)
    for row in read_table(data, "meanings/compounds"):
        for other in filter(None, (row["synonym"], row["word_by_word"])):
            yield row["compound"], other


def _autofj_names(data: Path) -> Iterator[str]:
    for split in ("dev", "test"):
        for task in JobBenchmarks(data / "jobs", split).look_ups["AutoFJ"]:
            yield from (text for text, _ in [*task.names, *task.queries])
