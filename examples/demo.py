"""Each job in turn, with the bundled model and the 300 news stories that ship with gensim."""

import tempfile

import spacy
from gensim.test.utils import datapath

from gensim_eco import EcoMatcher, load_vectors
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
    for text in ["chocolate milk", "milk chocolate"]:
        drink = nlp(text)._.eco_similarity("a drink")
        candy = nlp(text)._.eco_similarity("a candy")
        print(f"  {text}: {drink:.2f} to a drink, {candy:.2f} to a candy")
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
    print("\nAdapting the bundled model to Australian news")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        adapted = train_model(datapath("lee_background.cor"), folder, teacher="en", index=False)
        for pair in [("Ruddock", "immigration minister"), ("CFMEU", "mining union")]:
            before, after = (wv.phrase_similarity(*pair) for wv in (load_vectors("en"), adapted))
            print(f"  {' ~ '.join(pair)}: {before:.2f} before, {after:.2f} after")


if __name__ == "__main__":
    read_phrases()
    match_names()
    read_text()
    adapt()
