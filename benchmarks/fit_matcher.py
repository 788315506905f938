"""Fits the weights that `EcoMatcher` ships with, on dev data and open lexicons.

Besides the dev tasks, it makes tasks of the lexicons' synonyms, of names with slips, and of short
lists. Some are read with an untaught model, so that the weights suit more than the bundled one.
"""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from cache import Cache, argument_parser
from lexicons import organisations, synsets
from matching_data import (
    OTHER_NAMES,
    job_aliases,
    look_ups,
    some_things,
    with_a_slip,
    with_duplicates,
    without_a_third,
)
from swap_lexicon import swap_lexicon

from gensim_eco import EcoWord2Vec, load_vectors
from gensim_eco.encoder import Adapter
from gensim_eco.evaluation.jobs import Entry, LookUp
from gensim_eco.matching import scoring
from gensim_eco.matching.entries import Entries
from gensim_eco.matching.names import Reader
from gensim_eco.matching.search import CANDIDATES, NameSearch
from gensim_eco.matching.words import form_of, split
from gensim_eco.named_models import BUNDLED
from gensim_eco.store.storage import write_store
from recipes import sources

Swaps = tuple[np.ndarray, np.ndarray]
Examples = tuple[np.ndarray, np.ndarray]  # evidence; 1 if right, 0 if wrong, -1 for no candidate

HIDDEN = (64, 32)
EPOCHS = 8
MOST_QUERIES = 2500  # of one task
SHORT_LISTS = 0.2  # for each query of a task
LICENSE = """\
The weights of spacy-eco's EcoMatcher. benchmarks/fit_matcher.py in its repository rebuilds them.
They hold no text.

The lexicon holds hashes of pairs of words, which were counted in these sources:

- Open English WordNet, Copyright (c) 2019-present, The Open English WordNet Team.
  https://en-word.net/ It is under CC BY 4.0, https://creativecommons.org/licenses/by/4.0/
  and derives from Princeton WordNet, whose licence follows below.
- The names of the Research Organization Registry. CC0. https://ror.org/

The two networks were fitted to measures of likeness between names. The names came from those two
sources and from these:

- The development tasks of AutoFJ (Li et al. 2021), whose names are titles of the English
  Wikipedia, by its contributors.
- The development queries of JobBERT (Decorte et al. 2021), and the names and aliases of occupations
  in ESCO, the classification of the European Commission. https://esco.ec.europa.eu/
- The development mentions of the NCBI disease corpus (Dogan et al. 2014), and the names of diseases
  in MEDIC (Davis et al. 2012), the vocabulary of the Comparative Toxicogenomics Database.
  https://ctdbase.org/
- The products of Abt-Buy and Amazon-Google (Koepcke et al. 2010), as split by Mudgal et al. (2018).

Likeness of meaning was measured with spacy-eco's English model, whose own licence file credits its
sources, and with a model of the English Wikipedia (2015), by its contributors, CC BY-SA 3.0.

The licence of Princeton WordNet:

"""


def negated(name: str, chance: random.Random) -> str:
    words = name.split()
    words.insert(chance.randrange(len(words)), chance.choice(["non", "non", "not", "without"]))
    return " ".join(words)


def lexicon_tasks(things: list[list[str]], chance: random.Random) -> list[LookUp]:
    """One that asks for things by another of their names, and one that asks with slips."""
    owners: dict[str, set[str]] = {}
    for thing, names in enumerate(things):
        for name in names:
            owners.setdefault(name, set()).add(str(thing))
    names = [(own[0], owners[own[0]]) for own in things]
    others = [(name, owners[name]) for own in things for name in own[1:] if len(owners[name]) == 1]
    long = [entry for entry in names if len(entry[0]) > 5 and not any(map(str.isdigit, entry[0]))]
    slips = [(with_a_slip(name, chance), ids) for name, ids in chance.sample(long, 1000)]
    slips += [(negated(name, chance), {"none"}) for name, _ in chance.sample(long, 150)]
    return [LookUp(names, chance.sample(others, MOST_QUERIES)), LookUp(names, slips)]


class Listed:
    """A list as the matcher reads it, with the ids of each form."""

    def __init__(self, names: list[Entry], reader: Reader, swaps: Swaps) -> None:
        self.entries = Entries.of([name for name, _ in names])
        self.search = NameSearch(self.entries.texts, reader, swaps)
        self.ids: list[set[str]] = [set() for _ in self.entries.texts]
        for form, (_, ids) in zip(self.entries.forms, names, strict=True):
            self.ids[form] |= ids

    def examples(self, queries: list[Entry], forms: np.ndarray | None = None) -> Examples:
        """For queries from outside, or for these forms of the list itself."""
        if forms is None:
            self.found, evidence = self.search.evidence([query for query, _ in queries])
        else:
            within = self.search.evidence_within_list(forms)
            self.found = within.candidates
            evidence = within.joined()
        labels = np.int8(
            [
                [-1 if form < 0 else bool(ids & self.ids[form]) for form in row]
                for (_, ids), row in zip(queries, self.found.tolist(), strict=True)
            ]
        )
        lacking = (0, 0), (0, 2 * CANDIDATES - labels.shape[1])
        padded = np.pad(evidence.astype(np.float16), (*lacking, (0, 0)))
        return padded, np.pad(labels, lacking, constant_values=-1)


def match_examples(
    task: LookUp, reader: Reader, swaps: Swaps, chance: random.Random
) -> Iterator[Examples]:
    """The task without a third of its answers, and then short lists with a query's near misses."""
    task = without_a_third(task, chance.randrange(10**6))
    listed = Listed(task.names, reader, swaps)
    queries = [query for query in task.queries if not listed.entries.alike(query[0], 1)]
    queries = chance.sample(queries, min(len(queries), MOST_QUERIES))
    evidence, labels = listed.examples(queries)
    yield evidence, labels
    ranked = np.argsort(-evidence[:, :, :2].sum(axis=2), kind="stable")
    for at in range(int(SHORT_LISTS * len(queries))):
        right, wrong = (
            [listed.found[at, i] for i in ranked[at] if labels[at, i] == k] for k in (1, 0)
        )
        others = chance.choices(range(len(listed.ids)), k=int(300 ** chance.random()) - 1)
        forms = [*right[:1], *wrong[: chance.choice([1, 1, 2, 4]) - len(right[:1])], *others]
        if names := [(listed.entries.texts[form], listed.ids[form]) for form in forms]:
            yield Listed(names, reader, swaps).examples([queries[at]])


def group_examples(
    names: list[Entry], reader: Reader, swaps: Swaps, chance: random.Random, most: int
) -> Iterator[Examples]:
    """Some names against the rest of their list, and then short lists of them and their like."""
    listed = Listed(names, reader, swaps)
    forms = chance.sample(range(len(listed.ids)), min(len(listed.ids), most))
    entries = list(zip(listed.entries.texts, listed.ids, strict=True))
    evidence, labels = listed.examples([entries[form] for form in forms], np.array(forms))
    yield evidence, labels
    ranked = np.argsort(-evidence[:, :, :2].sum(axis=2), kind="stable")
    for at in np.flatnonzero((labels == 1).any(axis=1))[: most // 20]:
        near = [listed.found[at, i] for i in ranked[at] if labels[at, i] >= 0]
        others = chance.choices(range(len(entries)), k=int(100 ** chance.random()) - 1)
        own = [entries[form] for form in [forms[at], *near[: chance.choice([1, 2, 4])], *others]]
        yield Listed(own, reader, swaps).examples(own[:4], np.arange(len(own[:4])))


def fit(examples: list[Examples], listwise: bool) -> dict[str, np.ndarray]:
    """A network's weights. If `listwise`, the candidates and "no entry" compete for each query."""
    torch.manual_seed(0)
    evidence, labels = (
        torch.from_numpy(np.concatenate(part)) for part in zip(*examples, strict=True)
    )
    some = evidence[::10][labels[::10] >= 0].float()
    mean, spread = some.mean(0), some.std(0).clamp(min=0.1)
    sizes = evidence.shape[2], *HIDDEN, 1
    layers = [torch.nn.Linear(sizes[at], sizes[at + 1]) for at in range(scoring.LAYERS)]
    network = torch.nn.Sequential(layers[0], torch.nn.ReLU(), layers[1], torch.nn.ReLU(), layers[2])
    batches = [b for _ in range(EPOCHS) for b in torch.randperm(len(labels)).split(128)]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.005, total_steps=len(batches))
    for batch in batches:
        own = labels[batch]
        logits = network((evidence[batch].float() - mean) / spread)[..., 0].masked_fill(
            own < 0, -1e4
        )
        if listwise:
            logits = torch.nn.functional.pad(logits, (0, 1))
            right = torch.cat([own == 1, ~(own == 1).any(1, keepdim=True)], 1)
            loss = logits.logsumexp(1) - logits.masked_fill(~right, -1e4).logsumexp(1)
        else:
            loss = torch.nn.functional.softplus(torch.where(own == 1, -logits, logits)).sum(1)
        optimizer.zero_grad()
        loss.mean().backward()
        optimizer.step()
        schedule.step()
    layers[0].weight.data /= spread
    layers[0].bias.data -= layers[0].weight.data @ mean
    tables = {f"{at}.weight": layer.weight.T for at, layer in enumerate(layers)}
    tables |= {f"{at}.bias": layer.bias for at, layer in enumerate(layers)}
    return {name: table.detach().numpy() for name, table in tables.items()}


def allowed_lexicons(data: Path) -> tuple[list[list[str]], list[list[str]], list[str]]:
    """WordNet's things, ROR's and the definitions, but none that a job's query names."""
    tasks = [task for s in ("dev", "test") for own in look_ups(data, s).values() for task in own]
    asked = {form_of(split(query)) for task in tasks for query, _ in task.queries}
    words, definitions = zip(*synsets(data), strict=True)
    kept = (
        [names for names in own if not any(form_of(split(name)) in asked for name in names)]
        for own in (words, organisations(data))
    )
    return *kept, list(definitions)


def crowded_lists(data: Path, *lexicons: list[list[str]]) -> Iterator[tuple[list[Entry], bool]]:
    """Lists in which most names have duplicates, and whether each is from outside the lexicons."""
    [diseases] = look_ups(data, "test")["diseases"]
    tested = set().union(*(ids for _, ids in with_duplicates(diseases, OTHER_NAMES)))
    lists = [job_aliases(data, "dev"), [name for name in diseases.names if not name[1] & tested]]
    lists += [
        [(name, {str(n)}) for n, own in enumerate(things) for name in own] for things in lexicons
    ]
    for number, entries in enumerate(lists):
        for seed, (size, most) in enumerate(itertools.product((200, 1000, 3000, 8000), (3, None))):
            yield some_things(entries, size, seed, most), number < 2


def main() -> None:
    arguments = argument_parser(__doc__).parse_args()
    sources.check_files(sources.data_of("matcher"), arguments.data)
    untaught = Cache(arguments.data, arguments.cache).trained(EcoWord2Vec, "10m", vector_size=300)
    bundled, other = (Reader(Adapter(wv)) for wv in (load_vectors("en"), untaught.wv))
    chance = random.Random(0)
    words, names, definitions = allowed_lexicons(arguments.data)
    swaps = swap_lexicon([*words, *names], definitions)
    # A lexicon's own tasks are read with the swaps of its other half, which can't give them away.
    other_half = swap_lexicon([*words[::2], *names[::2]], definitions)
    dev = [task for own in look_ups(arguments.data, "dev").values() for task in own]
    made = [*lexicon_tasks(words[1::2], chance), *lexicon_tasks(names[1::2], chance)]
    matches: list[Examples] = []
    groups: list[Examples] = []
    for tasks, own in ((dev, swaps), (made, other_half)):
        for task in tasks:
            for reader in (bundled, bundled, other)[own is other_half :]:
                matches += match_examples(task, reader, own, chance)
            most = min(2 * len(task.queries), MOST_QUERIES)
            for reader, share in ((bundled, 1), (other, 3)):
                groups += group_examples(
                    with_duplicates(task, OTHER_NAMES), reader, own, chance, most // share
                )
    for entries, own in crowded_lists(arguments.data, words[1::2], names[1::2]):
        reader = chance.choice([bundled, bundled, other])
        groups += group_examples(entries, reader, swaps if own else other_half, chance, 600)
    tables = {"swap_keys": swaps[0], "swap_values": swaps[1]}
    for network, examples in (("match", matches), ("group", groups)):
        fitted = fit(examples, listwise=network == "match")
        tables |= {f"{network}.{name}": table for name, table in fitted.items()}
    built_from = {
        "recipe": "benchmarks/fit_matcher.py",
        "files": sources.checksums(sources.data_of("matcher")),
        "en": load_vectors("en").fingerprint,
    }
    write_store(scoring.FOLDER, scoring.KIND, {"built_from": built_from}, tables)
    wordnet_licence = (BUNDLED / "notices" / "wordnet.txt").read_text("utf-8")
    (scoring.FOLDER / "LICENSE.txt").write_text(LICENSE + wordnet_licence, "utf-8")


if __name__ == "__main__":
    main()
