"""From numbers for each key to vectors, with rows for n-grams and for terms."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

import numpy as np

from gensim_eco import EcoKeyedVectors
from gensim_eco.export_format import Export
from gensim_eco.folding import fold
from gensim_eco.grammar import Grammar
from gensim_eco.layout import Layout
from gensim_eco.lengths import unit_rows
from gensim_eco.stand_ins import StandIns
from gensim_eco.subwords import Subwords
from gensim_eco.tables import Table
from gensim_eco.teaching.student import subwords_of
from gensim_eco.terms import Terms

from ..en.assembly import Trained, word_rows
from ..en.texts import RULES
from .groups import ENGLISH, Group, Text
from .meanings import Meanings, english_meanings, unit_parts
from .senses import Sense, Senses

# All were chosen on the dev splits. The kernel weighs an unseen word 1.
WEIGHT_SCALE, WEIGHT_POWER = 1.3, 0.9
FIRST_SAY = 0.6  # of a word's first meaning, beside its trained one
# What a term's row adds and removes. Each is a length, with a word's part as the unit.
MEANT_ORDER, LITERAL_ORDER = 1.5, 0.6
MEANT_TOPIC, LITERAL_TOPIC = 1.3, 0.8
LONGEST_TERM = 5  # words
INDIRECT_LISTING = 0.4  # of a listing beside an English translation
OF_TERMS = ("translations", "glosses in English", "cross translations", "wordnets", "products")


def drawn_back(trained: Trained, first_meanings: np.ndarray) -> Trained:
    """The rows, moved part of the way back to where they started.

    A common word is trained almost only in phrases, and drifts from what it means alone.
    """
    orders, topics = np.split(FIRST_SAY * first_meanings, [trained.order.shape[1]], axis=1)
    return replace(
        trained, order=unit_rows(trained.order + orders), topic=unit_rows(trained.topic + topics)
    )


def of_words(
    trained: Trained,
    counts: dict[str, int],
    markers: list[str],
    stand_ins: StandIns,
    english: EcoKeyedVectors,
    layout: Layout,
) -> Export:
    """A model without n-grams and terms. It reads unseen words as the English model does."""
    keys = list(counts)
    table = np.vstack([trained.grammar_rows, english.grammar.table[-2:]]).astype(np.float16)
    return Export(
        keys=keys,
        counts=np.array(list(counts.values())),
        weights=WEIGHT_SCALE * trained.topic_weights**WEIGHT_POWER,
        words=Table.of_int4(word_rows(trained, keys, layout)),
        subwords=None,
        layout=layout,
        composition="headed",
        text_rules=RULES,
        about={},
        grammar=Grammar(keys, table, markers, trained.role_gains, english.grammar.reach, True),
        stand_ins=stand_ins,
    )


def with_grams(model: Export, words: list[str], more: dict[str, np.ndarray], rows: int) -> Export:
    """Fit n-grams to the model's vectors of `words`, and to the `unit_parts` of `more` words."""
    vectors = EcoKeyedVectors.from_contents(model)
    meanings = np.vstack([english_meanings(vectors, words), *more.values()])
    meanings = _at_part_lengths(meanings, model.layout)
    everything = [*words, *more]
    grams = subwords_of(everything, meanings, np.ones(len(everything)), model.layout, rows)
    table = Table.of_int4(grams.table.decode())
    return replace(model, subwords=Subwords(grams.hashes, table, grams.longest))


def with_terms(
    model: Export,
    groups: dict[str, list[Group]],
    meanings: Meanings,
    senses: Senses,
    english: EcoKeyedVectors,
    english_count: int,
    foreign_count: int,
) -> Export:
    """Keep the English model's first terms, and add the foreign ones that are most needed."""
    keys = set(model.keys)
    old = english.terms
    old_expressions = old.expressions()
    kept = [row for row, words in enumerate(old_expressions) if keys.issuperset(words)]
    kept = kept[:english_count]
    new_row = {row: place for place, row in enumerate(kept)}
    variants = [
        (words, new_row[row])
        for words, row in old.variants()
        if row in new_row and keys.issuperset(words)
    ]

    bases = {key: _commonest_lemma(senses[key]) for key in model.keys} | old.base_forms()
    bases = {word: base for word, base in bases.items() if word in keys and base in keys}
    expressions, rows = _foreign_terms(model, groups, meanings, bases, foreign_count)
    old_rows = old.table.decode(np.array(kept)) / _lengths_by_column(english.layout)
    table = Table.of_int4(_at_part_lengths(np.vstack([old_rows, rows]), model.layout))

    # Where a word without its accents is a key too, a term must be listed that way to be found.
    for row, words in enumerate(expressions, start=len(kept)):
        bare = [fold(word) if fold(word) in keys else word for word in words]
        if bare != words:
            variants.append((bare, row))

    everything = [old_expressions[row] for row in kept] + expressions
    terms = Terms.build(everything, table, old.lasting, bases, variants)
    return replace(model, terms=terms.over(model.keys))


def _commonest_lemma(senses: list[Sense]) -> str | None:
    return next((sense.lemma for sense in senses if sense.lemma), None)


def _foreign_terms(
    model: Export,
    groups: dict[str, list[Group]],
    meanings: Meanings,
    bases: dict[str, str],
    count: int,
) -> tuple[list[list[str]], np.ndarray]:
    """The expressions that many sources list and whose words mislead most, with their rows."""
    vectors = EcoKeyedVectors.from_contents(model)
    listings = _listings(groups)
    text_of: dict[tuple[str, ...], Text] = {}
    for text in sorted(listings, key=listings.get, reverse=True):
        if text.lang == ENGLISH or text.text.isalpha() or text not in meanings.row_of:
            continue
        words = tuple(token for token in vectors.tokenize(text.text) if token != "-")
        is_plain = all(word in vectors and word[0].isalpha() for word in words)
        # A better listed term in its base forms will be found in this inflection too.
        is_inflection = tuple(bases.get(word, word) for word in words) in text_of
        if is_plain and not is_inflection and 2 <= len(words) <= LONGEST_TERM:
            text_of.setdefault(words, text)

    layout = model.layout
    expressions = [list(words) for words in text_of]
    meant = meanings.rows[[meanings.row_of[text] for text in text_of.values()]].astype(np.float32)
    literal = unit_parts(vectors.encode(expressions), layout)
    misses = 1 - np.einsum("ij,ij->i", meant[:, layout.topic], literal[:, layout.topic])
    needs = misses * np.log1p([listings[text] for text in text_of.values()])
    chosen = np.argsort(-needs, kind="stable")[:count]

    sizes = [layout.positional_size, layout.topic_size]
    rows = np.repeat([MEANT_ORDER, MEANT_TOPIC], sizes) * meant[chosen]
    rows -= np.repeat([LITERAL_ORDER, LITERAL_TOPIC], sizes) * literal[chosen]
    return [expressions[place] for place in chosen], rows


def _listings(groups: dict[str, list[Group]]) -> dict[Text, float]:
    """How often each text is listed, if often enough to trust a meaning that is a surprise."""
    listings: dict[Text, float] = defaultdict(float)
    for group in (group for source in OF_TERMS for group in groups[source]):
        has_english = any(lang == ENGLISH for lang, _ in group)
        for text in group:
            listings[text] += 1 if has_english else INDIRECT_LISTING
    return {text: count for text, count in listings.items() if count >= 1}


def _lengths_by_column(layout: Layout) -> np.ndarray:
    order_length, topic_length, _ = layout.part_lengths
    lengths = np.array([order_length, topic_length], np.float32)
    return np.repeat(lengths, [layout.positional_size, layout.topic_size])


def _at_part_lengths(rows: np.ndarray, layout: Layout) -> np.ndarray:
    return rows.astype(np.float32) * _lengths_by_column(layout)
