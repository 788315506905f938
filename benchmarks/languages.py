"""The language score of "xx" and its peers in each language, and what else the model is for."""

from __future__ import annotations

import lzma
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from cache import argument_parser
from encode_speed import lists_of_names, two_calls
from pretrained import MultilingualMiniLM, character_tfidf
from reporting import print_table
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from timing import REPEATS, in_new_process, median_rows

from gensim_eco import EcoKeyedVectors, EcoVectorizer, Encoder, load_vectors
from gensim_eco.encoder import Adapter
from gensim_eco.evaluation import JobBenchmarks, MeaningBenchmarks
from gensim_eco.evaluation.jobs import Vectorize, read_tsv
from gensim_eco.evaluation.languages import LANGUAGES, LanguageBenchmarks, means_of
from gensim_eco.teaching.new_language import with_language


def by_cosine(encoder: Encoder) -> Vectorize:
    adapter = Adapter(encoder)
    return lambda names, queries: (adapter.unit_vectors(names), adapter.unit_vectors(queries))


def print_scores(data: Path, methods: dict[str, Vectorize], split: str) -> None:
    suite = LanguageBenchmarks(data / "languages", split)
    figures = {name: suite.figures(method) for name, method in methods.items()}
    means = {name: means_of(of_method) for name, of_method in figures.items()}
    header = ["encoder", *next(iter(means.values()))]
    print_table(split, header, ([name, *row.values()] for name, row in means.items()))
    for name, of_method in figures.items():
        rows = ([job, *(row.get(lang, "") for lang in LANGUAGES)] for job, row in of_method.items())
        print_table(f"{name}, {split}", ["job", *LANGUAGES], rows)


def print_unlisted_foods(data: Path, methods: dict[str, Vectorize]) -> None:
    """The foods whose names no source of ours has, in any language."""
    listed = set()
    for path in (data / "knowledge").glob("*.tsv.xz"):
        with lzma.open(path, "rt", encoding="utf-8") as file:
            listed.update(cell for line in file for cell in line.rstrip("\n").lower().split("\t"))
    look_ups = LanguageBenchmarks(data / "languages").look_ups["foods"].values()
    unlisted = [
        np.array([text.lower() not in listed for text, _ in one.queries]) for one in look_ups
    ]

    def accuracy(method: Vectorize) -> float:
        credits = [np.array(look_up.credit(method)) for look_up in look_ups]
        return 100 * float(np.concatenate(credits)[np.concatenate(unlisted)].mean())

    title = f"{np.concatenate(unlisted).sum():,} foods that no dictionary lists"
    print_table(title, ["encoder", "right"], ([name, accuracy(m)] for name, m in methods.items()))


def print_order(data: Path, wv: EcoKeyedVectors, split: str = "test") -> None:
    """Is a food nearer its English name of two words than those words in reverse? A coin has 50."""
    shares = []
    for look_up in LanguageBenchmarks(data / "languages", split).look_ups["foods"].values():
        pairs = [(food, name) for food, name in look_up.answered_pairs() if len(name.split()) == 2]
        right = [
            wv.phrase_similarity(food, name) > wv.phrase_similarity(food, name.split()[::-1])
            for food, name in pairs
        ]
        shares.append(100 * float(np.mean(right)))
    print_table("Foods that are nearer their English name than its reverse", LANGUAGES, [shares])


def print_classifying(data: Path, wv: EcoKeyedVectors) -> None:
    """Fit on English STS-B dev sentences, to tell captions from news and from forums."""
    rows = read_tsv(data / "languages/stsb-multi.tsv.xz", ["lang", "split", "row", "a"])
    texts = defaultdict(list)
    labels = defaultdict(list)
    for row in rows:
        texts[row["lang"], row["split"]].append(row["a"])
        labels[row["lang"], row["split"]].append(genre_of(row["split"], int(row["row"])))
    model = make_pipeline(EcoVectorizer(wv), LogisticRegression(max_iter=1000))
    model.fit(texts["en", "dev"], labels["en", "dev"])
    languages = ["en", *LANGUAGES]
    right = [100 * model.score(texts[lang, "test"], labels[lang, "test"]) for lang in languages]
    print_table("A classifier that was fitted on English", languages, [right])


def genre_of(split: str, row: int) -> str:
    """STS-B's files are sorted by genre, and its authors give the size of each."""
    captions, forums = {"dev": (625, 375), "test": (625, 254)}[split]
    if row < captions:
        return "caption"
    return "forum" if row < captions + forums else "news"


def print_added_language(data: Path) -> None:
    """Add Dutch to "en", which has none, as a user would add a language to "xx"."""
    suite = LanguageBenchmarks(data / "languages")
    scored = {frozenset(map(str.lower, pair)) for pair in suite.pairs()}
    english = load_vectors("en")
    pairs = []
    models = {"nothing": english}
    for name in ("wiktionary-translations", "tatoeba"):
        rows = read_tsv(data / f"knowledge/{name}.tsv.xz", ["lang", "en", "translation"])
        dutch = [(row["translation"], row["en"]) for row in rows if row["lang"] == "nl"]
        pairs += [pair for pair in dutch if frozenset(map(str.lower, pair)) not in scored]
        models[f"{len(pairs):,} pairs, up to {name}"] = with_language(english, pairs, "nl")

    rows = []
    for name, model in models.items():
        figures = suite.figures(by_cosine(model))
        job_score = JobBenchmarks(data / "jobs").score(model)["job score"].value
        rows.append(
            [name, *(figures[job]["nl"] for job in ("foods", "Tatoeba", "STS-B")), job_score]
        )
    print_table("Dutch, added to en", ["from", "foods", "Tatoeba", "STS-B", "English jobs"], rows)


def print_speed(data: Path, model: str) -> None:
    """The first call of `encode` on one thread, in a new process, in turns with "en"."""
    foods = read_tsv(data / "languages/foods-multi.tsv.xz", ["lang", "name"])
    lists = {
        "AutoFJ's titles": lists_of_names(data)["AutoFJ's titles"],
        "foods in the eight languages": [row["name"] for row in foods if row["lang"] in LANGUAGES],
    }
    rows = []
    for title, names in lists.items():
        runs = {
            name: partial(in_new_process, two_calls, load_vectors, name, names)
            for name in (model, "en")
        }
        rows.append([title, *(f"{first:.2f}" for first, _ in median_rows(runs, REPEATS).values())])
    print_table("CPU microseconds a name", ["list", model, "en"], rows)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--model", default="xx")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    data = arguments.data
    wv = load_vectors(arguments.model)
    methods = {arguments.model: by_cosine(wv)}
    print_scores(data, methods, "held-out")
    if not arguments.no_peers:
        methods["en"] = by_cosine(load_vectors("en"))
        methods["character TF-IDF"] = character_tfidf
        methods["multilingual MiniLM"] = by_cosine(MultilingualMiniLM())
    print_scores(data, methods, "test")
    print_unlisted_foods(data, methods)

    scores = JobBenchmarks(data / "jobs").score(wv) | MeaningBenchmarks(data / "meanings").score(wv)
    print_table("In English", list(scores), [[score.value for score in scores.values()]])
    print_order(data, wv)
    print_classifying(data, wv)
    print_added_language(data)
    print_speed(data, arguments.model)


if __name__ == "__main__":
    main()
