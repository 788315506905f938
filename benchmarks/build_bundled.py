"""Rebuilds the bundled English model, and scores the shipped file.

An ECO model of Wikipedia and five more sources is taught by two transformers, and then by WordNet's
definitions. It is cut to its commonest words, with n-gram rows that stand in for the rest. The
teachers take most of the time: about half an hour on one core that computes in bfloat16.
"""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np
from bundled_definitions import definitions, learn_definitions
from bundled_text import bare, benchmark_pairs_and_phrases, beyond_wikipedia, recent_words
from cache import WORKERS, Cache, argument_parser
from gensim.utils import RULE_DEFAULT, RULE_KEEP
from reporting import print_table

from gensim_eco import EcoKeyedVectors, EcoWord2Vec, distill, load_vectors
from gensim_eco.encoder import Adapter
from gensim_eco.evaluation import JobBenchmarks, PhraseBenchmarks
from gensim_eco.export_format import Export
from gensim_eco.named_models import BUNDLED
from gensim_eco.tables import Table
from gensim_eco.teaching.fitting import Meanings, unit
from gensim_eco.teaching.student import subwords_of
from gensim_eco.teaching.transformer import Transformer

TEACHERS = ("all-MiniLM-L6-v2", "paraphrase-MiniLM-L6-v2")
WIDTH, WORDS, SUBWORDS = 320, 70_000, 39_000
PHRASES = 348_000  # besides every word
LICENSE = """\
These vectors are shared under the Creative Commons Attribution-ShareAlike 4.0 licence:
https://creativecommons.org/licenses/by-sa/4.0/

spacy-eco trained them on these sources, lower-cased and tokenized. The model holds words, their
counts and their vectors. benchmarks/build_bundled.py in spacy-eco's repository rebuilds it.

- 30,729 articles of the English Wikipedia (2015), by its contributors. CC BY-SA 3.0.
- Open English WordNet, by the Open English WordNet team. CC BY 4.0. It derives from Princeton
  WordNet, Copyright 2011 Princeton University, under the WordNet licence.
- The names of the Research Organization Registry. CC0.
- MedQuAD, by Ben Abacha and Demner-Fushman (2019). CC BY 4.0.
- The Schema-Guided Dialogue dataset, by Rastogi et al. (2020). CC BY-SA 4.0.
- The movie reviews of Pang and Lee (2004). CC BY 4.0, by NLTK's index.
- A short list of recent words with model-written glosses, which is part of spacy-eco.

Their teachers were sentence-transformers/all-MiniLM-L6-v2 and
sentence-transformers/paraphrase-MiniLM-L6-v2, by the Sentence Transformers project (Reimers and
Gurevych 2019). Both are under the Apache License 2.0.
"""


class Teachers:
    """The transformers side by side. They never see a benchmark's phrase, which gets zeros."""

    def __init__(self, forbidden: set[str]) -> None:
        self.models = [
            Adapter(Transformer(f"sentence-transformers/{name}", dtype="bfloat16"))
            for name in TEACHERS
        ]
        self.forbidden = forbidden

    def encode(self, phrases: list[str]) -> np.ndarray:
        allowed = np.array([bare(phrase) not in self.forbidden for phrase in phrases])
        texts = [text if own else "" for text, own in zip(phrases, allowed, strict=True)]
        return np.hstack([model.unit_vectors(texts) for model in self.models]) * allowed[:, None]


def untaught(cache: Cache, forbidden: set[str]) -> tuple[EcoKeyedVectors, Path]:
    """The model and its corpus. It keeps a lexicon's words however rare they are."""
    corpus, folder = cache.folder / "bundled.txt", cache.folder / "bundled-untaught"
    if not folder.exists():
        more = beyond_wikipedia(cache.data, forbidden)
        lines = cache.corpus("full").read_text("utf-8").split("\n")[:-1] + more
        with corpus.open("w", encoding="utf-8") as out:
            out.writelines(
                lines[at] + "\n" for at in np.random.default_rng(0).permutation(len(lines))
            )
        kept = set(filter(str.isalpha, more)) | recent_words().keys()
        EcoWord2Vec(
            corpus_file=corpus,
            vector_size=WIDTH,
            workers=WORKERS,
            trim_rule=lambda word, *_: RULE_KEEP if word in kept else RULE_DEFAULT,
        ).wv.export(folder)
    return load_vectors(folder), corpus


def with_definitions(wv: EcoKeyedVectors, entries: list[tuple[str, str, float]]) -> Export:
    contents, layout = wv.contents(), wv.layout
    meanings = Meanings(unit(wv.vectors[:, layout.topic]), contents.weights)
    learn_definitions(meanings, wv, entries)
    # A recent word may be new to the teachers too. Their guess counts as far as its gloss agrees.
    for word, gloss in recent_words().items():
        row, [meant] = wv.key_to_index[word], unit(wv.encode([gloss])[:, layout.topic])
        own = meanings.directions[row]
        meanings.directions[row] = unit(np.array([meant + 2 * max(own @ meant, 0) * own]))[0]
    vectors = wv.vectors.copy()
    vectors[:, layout.topic] = meanings.directions * layout.part_lengths[1]
    return replace(contents, words=Table(vectors), weights=meanings.weights)


def cut(full: Export) -> EcoKeyedVectors:
    recent = recent_words()
    is_recent = np.array([key in recent for key in full.keys])
    rows = np.sort(np.argsort(~is_recent, kind="stable")[:WORDS])
    small = replace(
        full,
        keys=[full.keys[row] for row in rows],
        counts=full.counts[rows],
        weights=full.weights[rows],
        words=Table(full.words.values[rows]),
        subwords=subwords_of(full.keys, full.words.values, full.counts, full.layout, SUBWORDS),
        about={"lang": "en", "license": "CC BY-SA 4.0, from Wikipedia's contributors and others"},
    )
    return EcoKeyedVectors.from_contents(small)


def main() -> None:
    arguments = argument_parser(__doc__).parse_args()
    data, cache = arguments.data, Cache(arguments.data, arguments.cache)
    pairs, forbidden = benchmark_pairs_and_phrases(data)
    wv, corpus = untaught(cache, forbidden)
    asked = {"phrases": len(wv) + PHRASES, "checkpoint": cache.folder / "bundled-answers"}
    wv = distill(wv, Teachers(forbidden), corpus_file=corpus, **asked)
    folder = BUNDLED / "en"
    cut(with_definitions(wv, list(definitions(data, forbidden, pairs)))).export(folder, "int8")
    (folder / "LICENSE.txt").write_text(LICENSE, "utf-8")
    print(f"{sum(file.stat().st_size for file in folder.iterdir()):,} bytes in {folder}")
    suites = {split: PhraseBenchmarks(data / "benchmarks", split) for split in ("all", "held-out")}
    for title, suite in (suites | {"jobs": JobBenchmarks(data / "jobs")}).items():
        scores = {name: suite.score(load_vectors(name)) for name in ("en", "en-v1")}
        rows = ([name, *(score.value for score in own.values())] for name, own in scores.items())
        print_table(title, ["model", *scores["en"]], rows)


if __name__ == "__main__":
    main()
