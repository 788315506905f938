"""From a user's labels and words to a scorer that has learned from them."""

from __future__ import annotations

import random
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ..inputs import many
from .entries import Entries, checked_text
from .features import Evidence
from .hashing import LONGEST_PHRASE
from .lexicon import Lexicon
from .refitting import Cases, Fit, refit, summary
from .scorer import Network, Scorer
from .search import NameSearch
from .verdicts import Label
from .words import form_of, split

MOST_LEARNED = 10_000  # labels. More would change little, and all are obeyed


def with_words(lexicon: Lexicon, equal_words: Iterable[Any], ignored: Iterable[Any]) -> Lexicon:
    """The lexicon with the user's words, or the same one if there are none."""
    groups = [_checked_group(group) for group in many(equal_words, "equal_words")]
    if groups:
        lexicon = lexicon.with_equals(groups)
    phrases = [
        form_of(_checked_words(text, "ignored_words")) for text in many(ignored, "ignored_words")
    ]
    if phrases:
        lexicon = replace(lexicon, ignored=sorted({*lexicon.ignored, *phrases}))
    return lexicon


def refitted(
    scorer: Scorer, labels: list[Label], entries: Entries, search: NameSearch
) -> tuple[Scorer, Fit]:
    """The scorer after these labels, in place of any that it has learned from before.

    A label whose query is in the list is about duplicates, and any other about matches.
    """
    scorer = scorer.without_refit()
    if len(labels) > MOST_LEARNED:
        labels = random.Random(0).sample(labels, MOST_LEARNED)
    # Names of one form never reach the scorer, and nor do those without words.
    labels = [
        label
        for label in labels
        if entries.form_named(label.query) != entries.form_named(label.name)
        and form_of(split(label.query))
        and form_of(split(label.name))
    ]
    of_matches = [label for label in labels if entries.form_named(label.query) < 0]
    of_duplicates = [label for label in labels if entries.form_named(label.query) >= 0]
    chances = []
    truths = []

    if of_matches:
        cases = _match_cases(scorer, of_matches, entries, search)
        if result := refit(cases, scorer.matches.last_layer, scorer.calibration.rivalry):
            matches = replace(scorer.matches, adjustment=result.adjustment)
            calibration = replace(scorer.calibration, shift=result.shift)
            scorer = replace(scorer, matches=matches, calibration=calibration)
            chances += result.held_out_chances.tolist()
            truths += cases.is_match.tolist()

    if of_duplicates:
        cases = _duplicate_cases(scorer, of_duplicates, entries, search)
        if result := refit(cases, scorer.duplicates.last_layer, rivalry=0):
            duplicates = replace(scorer.duplicates, adjustment=result.adjustment)
            scorer = replace(scorer, duplicates=duplicates)
            chances += result.held_out_chances.tolist()
            truths += cases.is_match.tolist()
            scorer = replace(
                scorer, calibration=replace(scorer.calibration, duplicate_shift=result.shift)
            )
    return scorer, summary(np.array(chances), np.array(truths), len(labels))


def _match_cases(
    scorer: Scorer, labels: list[Label], entries: Entries, search: NameSearch
) -> Cases:
    forms = np.array([entries.form_named(label.name) for label in labels])
    evidence = search.evidence(search.read([label.query for label in labels]), added=forms)

    # An entry has the odds of all its names.
    labelled_ids = [entries.ids_of_form(form) for form in forms.tolist()]
    pairs = zip(evidence.queries.tolist(), evidence.names.tolist(), strict=True)
    is_labelled = [bool(labelled_ids[label] & entries.ids_of_form(form)) for label, form in pairs]
    log_odds = np.log(scorer.match_odds(evidence, search.is_multilingual))
    return _cases(labels, evidence, np.array(is_labelled), log_odds, scorer.matches)


def _duplicate_cases(
    scorer: Scorer, labels: list[Label], entries: Entries, search: NameSearch
) -> Cases:
    rows = np.array([entries.form_named(label.query) for label in labels])
    forms = np.array([entries.form_named(label.name) for label in labels])
    evidence = search.evidence(search.read_rows(rows), added=forms).with_columns(search.profile)
    is_labelled = evidence.names == forms[evidence.queries]
    evidence = Evidence(*(array[is_labelled] for array in evidence))
    log_odds = scorer.duplicate_log_odds(evidence, len(search.texts))
    return _cases(labels, evidence, np.ones(len(labels), bool), log_odds, scorer.duplicates)


def _cases(
    labels: list[Label],
    evidence: Evidence,
    is_labelled: np.ndarray,
    log_odds: np.ndarray,
    network: Network,
) -> Cases:
    inputs = network.last_inputs(evidence.features(network.features))
    inputs = np.column_stack([inputs, np.ones(len(inputs))])
    is_match = np.array([label.is_match for label in labels])
    return Cases(is_match, evidence.queries, is_labelled, log_odds, inputs)


def _checked_group(group: Any) -> list[list[str]]:
    is_several = isinstance(group, Iterable) and not isinstance(group, str)
    phrases = [_checked_words(text, "equal_words") for text in group] if is_several else []
    if len(phrases) < 2:
        raise ValueError(
            f"`equal_words` holds {group!r}. Give groups of two or more words or phrases, such as "
            "[('mfg', 'manufacturing')]."
        )
    return phrases


def _checked_words(text: Any, argument: str) -> list[str]:
    words = form_of(split(checked_text(text, argument))).split()
    if not 1 <= len(words) <= LONGEST_PHRASE:
        raise ValueError(f"`{argument}` holds {text!r}. Give 1 to {LONGEST_PHRASE} words.")
    return words
