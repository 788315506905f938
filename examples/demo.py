"""Each job in turn. `make demo` installs what it needs: pandas, and the model "xx"."""

import tempfile

import pandas as pd
import spacy
from gensim.test.utils import datapath

from gensim_eco import EcoMatcher, dedupe_table, load_vectors, match_tables
from spacy_eco import train_model

CATALOGUE = {"A1": "aspirin 40mg tablet", "A2": "aspirin 80mg tablet", "D1": "kidney failure"}
STORY = (
    "The price of solar panels is now so low that many homes have solar panels on the roof. "
    "The surplus goes into lithium batteries, or to the power grid."
)


def read_phrases() -> None:
    nlp = spacy.blank("en")
    nlp.add_pipe("eco_phrase_vectors")

    print("Order counts")
    for text in ["horse race", "race horse"]:
        contest = nlp(text)._.eco_similarity("a contest")
        animal = nlp(text)._.eco_similarity("an animal")
        print(f"  {text}: {contest:.2f} to a contest, {animal:.2f} to an animal")
    trip = nlp("from London to Paris")
    for other in ["to Paris from London", "from Paris to London"]:
        print(f"  {trip} ~ {other}: {trip._.eco_similarity(other):.2f}")

    print("\nA term is more than its words")
    for text in ["hot dog", "heart attack", "kicked the bucket"]:
        nearest = nlp(text)[:]._.eco_most_similar(3)
        print(f"  {text} ->", ", ".join(neighbour for neighbour, _ in nearest))


def match_names() -> None:
    print("\nMatching names")
    queries = ["asprin tablets 80 mg", "renal failure", "garden hose"]
    for query, found in zip(queries, EcoMatcher(CATALOGUE).match(queries), strict=True):
        print(f"  {query} ->", f"{found[0].name} ({found[0].score:.2f})" if found else "no match")

    print("\nFinding duplicates")
    people = ["John Smith", "Acme Ltd", "Smith, John", "Jane Smith", "ACME Ltd."]
    for group, name in sorted(zip(EcoMatcher(people).groups(), people, strict=True)):
        print(f"  group {group}: {name}")


def match_real_tables() -> None:
    print("\nMatching two tables, with reasons")
    invoices = pd.DataFrame(
        [
            ("HARLOW TIMBER LTD.", "Leeds"),
            ("Hartley, Bill", None),
            ("The Paint People", "Hull"),
        ],
        columns=["name", "town"],
    )
    suppliers = pd.DataFrame(
        [
            ("Harlow Timber Limited", "Leeds"),
            ("Zenith Timber Limited", "Leeds"),
            ("William Hartley", "Bath"),
            ("Marlowe Decorating", "Hull"),
        ],
        columns=["name", "town"],
    )
    matched = match_tables(invoices, suppliers, on=["name", "town"], explain=True)
    for row in matched.fillna({"match": "no match"}).itertuples():
        print(f"  {row.name} -> {row.match} ({row.reason})")

    print("\nMatching again, after a reviewer has typed in the missing match")
    matched.loc[2, "match"] = "Marlowe Decorating"
    corrected = match_tables(invoices, suppliers, on=["name", "town"], labels=matched)
    for row in corrected.itertuples():
        print(f"  {row.name} -> {row.match} ({row.score:.2f})")


def group_a_real_table() -> None:
    print("\nGrouping a table's duplicates, and keeping a household apart")
    people = pd.DataFrame(
        [
            ("John Smith", "12 Main Street", "312-555-0101"),
            ("Smith, John", "12 Main St", "(312) 555 0101"),
            ("Mary Smith", "12 Main Street", "312-555-0101"),
            ("Maria Garcia", "77 Elm Avenue", "212-555-0188"),
            ("Maria Garica", "77 Elm Ave", "212-555-0188"),
        ],
        columns=["name", "address", "phone"],
    )
    for row in dedupe_table(people, on=["name", "address", "phone"]).itertuples():
        print(f"  group {row.group}: {row.name}; {row.address}; {row.phone}")


def match_across_languages() -> None:
    print("\nMatching across languages")
    matcher = EcoMatcher(["apple juice", "orange juice", "washing machine"], model="xx")
    queries = ["jus de pomme", "zumo de naranja", "Waschmaschine"]
    for query, found in zip(queries, matcher.match(queries), strict=True):
        print(f"  {query} ->", f"{found[0].name} ({found[0].score:.2f})" if found else "no match")


def read_text() -> None:
    nlp = spacy.blank("en")
    nlp.add_pipe("eco_phrase_vectors").load("en")
    nlp.add_pipe("eco_linker").load(CATALOGUE)
    doc = nlp("No Aspirin 80 mg tablets in renal failure.")
    print(f"\nLinking terms in: {doc}")
    for span in doc.spans["eco_terms"]:
        print(f"  {span} -> {span.kb_id_} ({span._.eco_score:.2f})")

    print(f"\nPicking the keyphrases of: {STORY}")
    for span, score in nlp(STORY)._.eco_keyphrases(2):
        print(f"  {span} ({score:.2f})")


def adapt() -> None:
    print("\nAdapting the bundled model to the 300 Australian news stories that come with gensim")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        adapted = train_model(datapath("lee_background.cor"), folder, teacher="en", index=False)
        for pair in [("Ruddock", "immigration minister"), ("CFMEU", "mining union")]:
            before, after = (wv.phrase_similarity(*pair) for wv in (load_vectors("en"), adapted))
            print(f"  {' ~ '.join(pair)}: {before:.2f} before, {after:.2f} after")


if __name__ == "__main__":
    read_phrases()
    match_names()
    match_real_tables()
    group_a_real_table()
    match_across_languages()
    read_text()
    adapt()
