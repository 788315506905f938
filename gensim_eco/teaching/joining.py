"""An adapted model's terms and grammar: all of its teacher's, extended to the user's text."""

import copy
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..expressions.finding import Expressions
from ..expressions.rows import as_terms, with_empty_order
from ..grammar import UNSEEN_MARK, Grammar
from ..tables import INT4, Table
from ..terms import Terms
from ..vectors import EcoKeyedVectors

# Each new key that is another spelling of one of the teacher's words, as "York" is, and that word.
Spellings = dict[Any, Any]


def joined_grammar(grammar: Grammar, keys: list[Any], spellings: Spellings) -> Grammar:
    """The teacher's grammar over `keys`, with another spelling of a word read as that word."""
    table = grammar.over([spellings.get(key, key) for key in keys]).table.copy()
    known = set(grammar.words)
    for row, key in enumerate(keys):
        is_new = spellings.get(key, key) not in known
        if is_new and not any(map(str.isalnum, str(key))):
            table[row] = table[UNSEEN_MARK]

    role_of = {marker: role for role, marker in enumerate(grammar.markers)}
    for key, word in spellings.items():
        if word in role_of:
            role_of[key] = role_of[word]
    gains = grammar.role_gains[list(role_of.values())]
    return replace(grammar, words=list(keys), table=table, markers=list(role_of), role_gains=gains)


def joined_terms(
    teacher: EcoKeyedVectors,
    keys: list[Any],
    spellings: Spellings,
    expressions: Expressions,
    topic_rows: np.ndarray,
) -> Terms | None:
    """The teacher's terms with their rows unchanged, and after them the text's expressions.

    Args:
        teacher: the vectors that are adapted.
        keys: the words of the user's text, to which `expressions` refer.
        spellings: of those words.
        expressions, topic_rows: from `rows_from_contexts`.
    """
    old = teacher.terms
    if old is None:
        return as_terms(keys, expressions, topic_rows, teacher.layout)

    # The kernel takes the longest term, so a new one around one of the teacher's would hide it.
    is_new = ~_hold_terms(teacher, expressions.spelled(keys))
    expressions = expressions.only(is_new)
    forms = list(_other_forms(keys, expressions))
    hides_a_term = _hold_terms(teacher, [words for words, _ in forms])
    variants = old.variants()
    for (words, row), hides in zip(forms, hides_a_term, strict=True):
        if not hides:
            variants.append((words, len(old) + row))

    return Terms.build(
        old.expressions() + expressions.spelled(keys),
        with_rows(old.table, with_empty_order(topic_rows[is_new], teacher.layout)),
        old.lasting,
        _bases(old, spellings),
        variants,
    )


def _hold_terms(teacher: EcoKeyedVectors, phrases: list[list[Any]]) -> np.ndarray:
    """Whether any of the teacher's terms changes each phrase's vector."""
    without_terms = copy.copy(teacher)
    without_terms.terms = None
    differs = teacher.encode(phrases, "headed") != without_terms.encode(phrases, "headed")
    return np.asarray(differs.any(axis=1))


def _other_forms(keys: list[Any], expressions: Expressions) -> Iterator[tuple[list[Any], int]]:
    """Each expression with one word in another form, and its row.

    They are listed one by one, because new base forms would change where the teacher's terms match.
    """
    family_of_base = defaultdict(list)
    for word, base in enumerate(expressions.bases.tolist()):
        family_of_base[base].append(keys[word])
    rows = zip(expressions.spelled(keys), expressions.in_base_forms().rows.tolist(), strict=True)
    for row, (words, bases) in enumerate(rows):
        for place, word in enumerate(words):
            for form in family_of_base[bases[place]]:
                if form != word:
                    yield [*words[:place], form, *words[place + 1 :]], row


def _bases(terms: Terms, spellings: Spellings) -> dict[Any, Any]:
    """The terms' base forms, and those by which "New York" still finds "new york"."""
    bases = terms.base_forms()
    words_of_terms = {terms.words[number] for number in np.unique(terms.numbers).tolist()}
    for key, word in spellings.items():
        # A word has only one base. One that is in no term can match only through its own base.
        if word in words_of_terms:
            bases[key] = word
        elif word in bases:
            bases[key] = bases[word]
    return bases


def with_rows(table: Table, rows: np.ndarray) -> Table:
    """The table with more rows, at its own precision."""
    if not len(rows):
        return table
    if table.values.dtype == INT4:
        more = Table.of_int4(rows)
    else:
        more = Table(rows).astype(table.values.dtype.name)
    values = np.concatenate([table.values, more.values])
    if table.scales is None or more.scales is None:
        return Table(values)
    return Table(values, np.concatenate([table.scales, more.scales]))
