"""The lists and queries that the scorer is fitted to."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from statistics import fmean

from gensim_eco.evaluation import JobBenchmarks
from gensim_eco.evaluation.jobs import Entry, LookUp

from ..data import is_latin
from . import listings
from .kinds import HARDEST, KINDS, companies
from .kinds.stock import Case, Stock, hard_negatives, is_same_form
from .lexicon import is_held_out
from .material import Thing

# The shares of a list's queries that have an answer. Each is drawn as often as it stands here.
ANSWERED = (1, 1, 1, 1, 0.9, 0.8, 0.67, 0.67, 0.3, 0.05)
LANGUAGES = ("de", "fr", "es", "it", "pt", "nl", "pl", "ru", "zh", "ja")


@dataclass
class Task:
    """A list with queries.

    Attributes:
        source: what it was made from.
        encoder: the name of the encoder that reads it. See `encoders`.
        ranks_only: its answers are the nearest entries, which need not be the same thing.
        has_whole_lexicon: nothing is held out from the lexicon that it is read with.
        is_to_group: it has no queries, and its names are to find their duplicates.
        taught: pairs of names that the encoder or the lexicon is told to be equal.
    """

    source: str
    look_up: LookUp
    encoder: str = "en"
    ranks_only: bool = False
    has_whole_lexicon: bool = True
    is_to_group: bool = False
    taught: list[tuple[str, str]] = field(default_factory=list)


Family = Callable[[Stock], Iterator[Task]]


def with_answers_for(share: float, task: LookUp, chance: random.Random) -> LookUp:
    """The task with entries removed, until about this share of its queries has an answer."""
    asked = sorted({key for _, ids in task.queries for key in ids})
    removed = set(chance.sample(asked, round((1 - share) * len(asked))))
    return LookUp([name for name in task.names if not name[1] & removed], task.queries)


def of_cases(cases: list[Case], chance: random.Random, asked: int) -> LookUp:
    """A list of the cases. The first are `asked` for, by a variant and by a hard negative."""
    task = LookUp([], [])
    for number, case in enumerate(cases):
        # The scorer is never asked about the very name, unless the user has some words ignored.
        same = [
            text for text in case.same if chance.random() < 0.1 or not is_same_form(text, case.name)
        ]
        different = hard_negatives(case)
        ids = {case.name}
        listed = case.name
        if same and chance.random() < 0.35:
            listed = chance.choice(same)
            same = [case.name]
        task.names.append((listed, ids))

        chance.shuffle(different)
        if different and len(cases) > 1 and chance.random() < 0.25:
            rival = different.pop()
            task.names.append((rival, {rival}))
        if number < asked:
            task.queries.extend((text, ids) for text in chance.sample(same, min(len(same), 3)))
            task.queries.extend((text, {text}) for text in different[:2])
    return task


def _wikipedia_tasks(stock: Stock) -> Iterator[Task]:
    """AutoFJ's dev tasks, which are pages' titles with the titles that they once had."""
    chance = stock.chance
    tasks = JobBenchmarks(stock.material.data / "jobs", "dev").look_ups["AutoFJ"]
    for number, task in enumerate(tasks):
        for encoder, share in (("en", 1), ("en", 0.7), ("untaught", 0.85)):
            yield Task(f"titles {number}", with_answers_for(share, task, chance), encoder)
        yield Task(f"titles {number}", _shortened(task, chance))


def _lexicon_tasks(stock: Stock) -> Iterator[Task]:
    material = stock.material
    chance = stock.chance
    organisations = [list(filter(is_latin, thing)) or thing for thing in material.organisations]
    cities = [list(filter(is_latin, thing)) or thing for thing in material.cities]
    plans = [
        ("organisations", organisations, (100, 1000, 5000, 20_000, 100_000), 1800),
        ("diseases", material.diseases, (100, 1000, 4000, 12_000), 2000),
        ("synsets", material.synsets, (300, 3000, 100_000), 1200),
        ("cities", cities, (300, 10_000), 800),
    ]
    for source, things, sizes, queries in plans:
        for size in sizes:
            task = _of_things(things, size, queries, chance)
            if source == "diseases":
                _add_mentions(task, stock)
            # The longest lists are slow to read, and so get the usual share alone.
            share = 0.9 if size > 3000 else chance.choice(ANSWERED)
            yield Task(source, with_answers_for(share, task, chance), has_whole_lexicon=False)
        for encoder in ("untaught", "transformer"):
            task = with_answers_for(0.8, _of_things(things, 1000, 500, chance), chance)
            yield Task(source, task, encoder, has_whole_lexicon=False)


def _thesaurus_tasks(stock: Stock) -> Iterator[Task]:
    """Lists with many names for each entry. If a query has none, a broader one ranks first."""
    material = stock.material
    chance = stock.chance
    nouns = [thing for thing in material.synsets if thing[0] in stock.all_nouns]
    for things in (material.diseases, material.diseases, material.diseases, nouns):
        things = chance.sample(things, min(len(things), 25_000))
        unlisted = things[: len(things) // 5]
        task = LookUp([], [])
        for number, thing in enumerate(things[len(unlisted) :]):
            ids = {str(number)}
            name, *others = chance.sample(thing, len(thing))
            if others and is_held_out(thing) and len(task.queries) < 1500:
                task.queries.append((others.pop(), ids))
            for text in [name, *others[:6]]:
                task.names.extend((form, ids) for form in listings.as_indexed(stock, text))
        ids_of = {name.lower(): ids for name, ids in task.names}
        task.queries.extend((thing[0], set()) for thing in unlisted[:150])
        yield Task("thesaurus", task, has_whole_lexicon=False)

        short = [name for name in task.names if len(name[0].split()) < 4 and "," not in name[0]]
        queries = [
            (listings.mentioned(stock, name), ids) for name, ids in chance.sample(short, 700)
        ]
        for name in (name for thing in unlisted for name in thing):
            words = name.lower().split()
            endings = (" ".join(words[start:]) for start in range(1, len(words)))
            broader = next((ending for ending in endings if ending in ids_of), None)
            if broader and name.lower() not in ids_of and len(queries) < 1500:
                queries.append((name, ids_of[broader]))
        yield Task("broader", LookUp(task.names, queries), ranks_only=True, has_whole_lexicon=False)


def _occupation_tasks(stock: Stock) -> Iterator[Task]:
    """Job titles from advertisements, and lists with a few titles for each occupation."""
    chance = stock.chance
    occupations = stock.material.occupations
    for listed in (1, 1, 2, 2, 3, 3, 4, 4):
        task = LookUp([], [])
        for number, titles in enumerate(occupations):
            # A classification names an occupation by the words that most of its titles have.
            uses = Counter(word for title in titles for word in title.split())
            typical = sorted(
                titles,
                key=lambda title: -fmean(uses[word] for word in title.split()) * chance.random(),
            )
            task.names.extend((title, {str(number)}) for title in typical[:listed])
            for title in chance.choices(titles, k=3):
                task.queries.append((listings.advertised(stock, title), {str(number)}))
        yield Task("occupations", task, ranks_only=True)


def _listing_tasks(stock: Stock) -> Iterator[Task]:
    chance = stock.chance
    for families in (20, 50, 100, 200, 300, 400, 500, 600) * 2:
        task = listings.product_task(stock, families)
        task = LookUp(task.names, chance.sample(task.queries, min(len(task.queries), 700)))
        yield Task("products", with_answers_for(chance.choice(ANSWERED[:-2]), task, chance))


def _kind_tasks(stock: Stock) -> Iterator[Task]:
    """Mostly very short lists, which is what people try first."""
    chance = stock.chance
    sizes = [1] * 3600 + [2, 3, 4, 6, 10, 20] * 150 + [50, 150, 400] * 15 + [2000] * 4
    for size in sizes:
        kinds = chance.choices(list(KINDS), list(KINDS.values()), k=size)
        if size < 100 and chance.random() < 0.7:
            kinds = kinds[:1] * size
        task = of_cases([kind(stock) for kind in kinds], chance, asked=min(size, 400))
        if size > 1:
            task = with_answers_for(chance.choice(ANSWERED), task, chance)
        slow_share = 3 if size <= 50 else 0
        [encoder] = chance.choices(["en", "untaught", "transformer"], [80, 17, slow_share])
        yield Task(f"kinds {kinds[0].__name__}" if size == 1 else "kinds", task, encoder)


def _hardest_tasks(stock: Stock) -> Iterator[Task]:
    chance = stock.chance
    for size in [1, 1, 1, 3, 8] * 50:
        for kind in HARDEST:
            others = chance.choices(list(KINDS), k=size - 1)
            cases = [kind(stock), *(other(stock) for other in others)]
            yield Task("hardest", of_cases(cases, chance, asked=1))


def _taught_tasks(stock: Stock) -> Iterator[Task]:
    """Names that have nothing in common, but that a glossary or the user says are the same."""
    chance = stock.chance
    for size in [1, 1, 2, 3, 5, 10, 30] * 50 + [300, 1000]:
        pairs = []
        for _ in range(size):
            code = f"{stock.word('SKU X project PX')} {chance.randint(1, 9999)}"
            jargon = stock.pick([stock.phrase()], [stock.phrase()], stock.common_names, [code])
            pairs.append((jargon, stock.phrase()))
        encoder = chance.choice(["glossary", "glossary", "en"])
        # Words that the user calls equal stand within names too.
        frame = f"{{}} {stock.phrase()}" if encoder == "en" and chance.random() < 0.5 else "{}"
        names = [(frame.format(name), {name}) for _, name in pairs]
        queries = [(frame.format(jargon), {name}) for jargon, name in pairs]
        queries += [(stock.phrase(), set()) for _ in range(size // 2 + 1)]
        yield Task("taught", LookUp(names, queries), encoder, taught=pairs)


def _translation_tasks(stock: Stock) -> Iterator[Task]:
    """Where only a multilingual encoder sees the likeness. Countries are left out, for scoring."""
    chance = stock.chance
    rows = stock.material.table("osm-places", kind="name")
    rows += stock.material.table("cldr-names", kind="name")
    texts = defaultdict(dict)
    for row in rows:
        if row["id"].partition("/")[0] not in ("territory", "unit"):
            texts[row["id"]].setdefault(row["lang"], row["text"])
    # Few things, so that the slow encoder is asked about few.
    things = chance.sample([thing for thing in texts.values() if "en" in thing], 900)
    for size in [1, 3, 10] * 40 + [30, 100, 300] * 5:
        lang = chance.choice([*LANGUAGES, "ru", "ru"])
        chosen = [thing for thing in chance.sample(things, size + 1) if lang in thing]
        names = [(thing["en"], {thing["en"]}) for thing in chosen[1:]]
        task = LookUp(names, [(thing[lang], {thing["en"]}) for thing in chosen])
        task = with_answers_for(chance.choice(ANSWERED[:-2]), task, chance)
        yield Task("translations", task, "transformer")
        if chance.random() < 0.3:
            yield Task("translations", task, "en")


def _real_groups(stock: Stock) -> Iterator[Task]:
    """Lists in which few names have duplicates, and lists in which most have."""
    material = stock.material
    chance = stock.chance
    for task in JobBenchmarks(material.data / "jobs", "dev").look_ups["AutoFJ"]:
        meant = {key for _, ids in task.queries for key in ids}
        names = [name for name in task.names if name[1] & meant or chance.random() < 0.5]
        yield _to_group("titles", [*names, *task.queries], chance)
    for families in (30, 100, 300, 300, 500, 500):
        task = listings.product_task(stock, families)
        yield _to_group("products", [*task.names, *task.queries], chance)

    organisations = [list(filter(is_latin, thing)) for thing in material.organisations]
    plans = [
        ("organisations", organisations, 4),
        ("diseases", material.diseases, 14),
        ("synsets", material.synsets, 2),
        ("occupations", [titles[:12] for titles in material.occupations], 3),
    ]
    for source, things, lists in plans:
        several = [thing for thing in things if len(thing) > 1 and is_held_out(thing)]
        for size in chance.choices([100, 300, 1000], k=lists):
            chosen = chance.sample(several, min(size, len(several)))
            chosen += chance.sample(things, chance.choice([0, size]))
            names = [(name, {thing[0]}) for thing in chosen for name in thing]
            if source in ("diseases", "occupations") and chance.random() < 0.5:
                names = [
                    (form, ids) for name, ids in names for form in listings.as_indexed(stock, name)
                ]
            yield replace(_to_group(source, names, chance), has_whole_lexicon=False)


def _kind_groups(stock: Stock) -> Iterator[Task]:
    """Each name with a few variants or with very many, among its hard negatives."""
    chance = stock.chance
    for size in [2, 5, 10] * 60 + [30, 100, 300] * 20:
        kinds = chance.choices(list(KINDS), list(KINDS.values()), k=size)
        if chance.random() < 0.4:
            kinds = kinds[:1] * size
        most_slips = chance.choice([0, 0, 0, 5, 300 // size])
        names = []
        for case in (kind(stock) for kind in kinds):
            same = chance.sample(case.same, min(len(case.same), chance.randint(0, 3)))
            if len(case.name) > 8:
                same += [stock.with_a_slip(case.name) for _ in range(chance.randint(0, most_slips))]
            names += [(text, {case.name}) for text in [case.name, *same]]
            different = hard_negatives(case)
            names += [(text, {text}) for text in chance.sample(different, min(len(different), 1))]
        yield _to_group("kinds", names, chance)


def _hardest_groups(stock: Stock) -> Iterator[Task]:
    """Lists of things that look alike, where few names have a duplicate."""
    chance = stock.chance
    for size in [2, 5, 10, 30, 100] * 4:
        for kind in [*HARDEST, companies.institution]:
            names = []
            for case in (kind(stock) for _ in range(size)):
                names.append((case.name, {case.name}))
                names += [(text, {case.name}) for text in case.same[:1] if chance.random() < 0.3]
                names += [(text, {text}) for text in hard_negatives(case)[:1]]
            yield _to_group("hardest", names, chance)


def _to_group(source: str, names: list[Entry], chance: random.Random) -> Task:
    [encoder] = chance.choices(["en", "untaught"], [4, 1])
    return Task(source, LookUp(names, []), encoder, is_to_group=True)


def _of_things(things: list[Thing], size: int, queries: int, chance: random.Random) -> LookUp:
    """A list of so many things, some of which are asked for by a name that it lacks."""
    chosen = chance.sample(things, min(size, len(things)))
    has_aliases = chance.random() < 0.5
    task = LookUp([], [])
    for number, thing in enumerate(chosen):
        ids = {str(number)}
        name, *others = thing
        # The lexicon knows the other things, and so would give most of them away.
        is_asked = is_held_out(thing) or chance.random() < 0.4
        if others and is_asked and len(task.queries) < queries:
            task.queries.append((others.pop(chance.randrange(len(others))), ids))
        task.names.append((name, ids))
        if has_aliases and len(chosen) < 50_000:
            task.names.extend((other, ids) for other in others[:4])
    return task


def _add_mentions(task: LookUp, stock: Stock) -> None:
    for name, ids in stock.chance.sample(task.names, min(len(task.queries) // 3, len(task.names))):
        task.queries.append((listings.mentioned(stock, name), ids))


def _shortened(task: LookUp, chance: random.Random) -> LookUp:
    """Some of its queries, and a short list with most of their answers."""
    queries = chance.sample(task.queries, min(len(task.queries), chance.choice([10, 30, 100])))
    meant = {key for _, ids in queries for key in ids}
    names: list[Entry] = [name for name in task.names if name[1] & meant]
    names += chance.sample(task.names, len(queries))
    return with_answers_for(0.8, LookUp(names, queries), chance)


# The lists have 1 to 100,000 names. Some are read by other encoders, so that the scorer suits any.
TO_MATCH: dict[str, Family] = {
    "wikipedia": _wikipedia_tasks,
    "lexicons": _lexicon_tasks,
    "thesauri": _thesaurus_tasks,
    "occupations": _occupation_tasks,
    "listings": _listing_tasks,
    "kinds": _kind_tasks,
    "hardest": _hardest_tasks,
    "taught": _taught_tasks,
    "translations": _translation_tasks,
}
TO_GROUP: dict[str, Family] = {
    "real-groups": _real_groups,
    "kind-groups": _kind_groups,
    "hardest-groups": _hardest_groups,
}
