"""The lines of the Paraphrase Database, in its versions 1.0 and 2.0. A line is called a rule:

    [LHS] ||| a ||| b ||| features ||| alignment ||| entailment

The features are `name=value`, with spaces between them. Version 1.0 has no entailment. The errors
here are half sentences, which the reader puts after the file's name and the line's number.
"""

import math
import re
from collections.abc import Iterable

RELATIONS = (
    "Equivalence",
    "ForwardEntailment",
    "ReverseEntailment",
    "Exclusion",
    "OtherRelated",
    "Independent",
)

# The places of a rule's fields.
PHRASES = slice(1, 3)
FEATURES = 3
_ENTAILMENT = 5

RULE = re.compile(r"\s*\[\S+\]\s*\|\|\|.*?\|\|\|.*?\|\|\|")
_NONTERMINAL = re.compile(r"\[\S+,\d+\]")
_BRACKETS = {"lrb": "(", "rrb": ")", "lsb": "[", "rsb": "]", "lcb": "{", "rcb": "}"}
_ESCAPE = re.compile(r"(?<!\S)-([lr][rsc]b)-(?!\S)", re.IGNORECASE)


def unescape(phrase: str) -> str:
    """The phrase with brackets in place of the Penn Treebank's names for them."""
    return _ESCAPE.sub(lambda match: _BRACKETS[match[1].lower()], phrase.strip())


def has_nonterminals(fields: list[str]) -> bool:
    """Whether the rule is a pattern, such as "the [NN,1]", and not a pair of phrases."""
    if len(fields) <= FEATURES:
        raise ValueError("a PPDB rule has four fields or more. Complete or delete it")
    return any(_NONTERMINAL.search(phrase) for phrase in fields[PHRASES])


def relations(names: str | Iterable[str]) -> frozenset[str]:
    """The named entailment relations, as PPDB spells them."""
    spelling = {relation.lower(): relation for relation in RELATIONS}
    wanted = [names] if isinstance(names, str) else list(names)
    if not wanted or not all(name.lower() in spelling for name in wanted):
        raise ValueError(f"entailment takes one or more of {', '.join(RELATIONS)}, not {names!r}.")
    return frozenset(spelling[name.lower()] for name in wanted)


def relation(fields: list[str]) -> str:
    """The entailment relation between a rule's phrases."""
    if len(fields) <= _ENTAILMENT or fields[_ENTAILMENT].strip() not in RELATIONS:
        raise ValueError("the rule names no entailment, as in PPDB 1.0. Leave that filter out")
    return fields[_ENTAILMENT].strip()


def score(features: str) -> float:
    """PPDB 2.0's score: higher is better."""
    value = _feature(features, "PPDB2.0Score")
    if value is None:
        raise ValueError("the rule has no PPDB2.0Score. Filter PPDB 1.0 with `max_cost`")
    return value


def cost(features: str) -> float:
    """-log p(a|b) - log p(b|a), which PPDB 2.0 lists as PPDB1.0Score: lower is better."""
    listed = _feature(features, "PPDB1.0Score")
    if listed is not None:
        return listed

    # In spite of their names, these are negative logarithms already.
    forward = _feature(features, "p(e|f)")
    backward = _feature(features, "p(f|e)")
    if forward is None or backward is None:
        raise ValueError("the rule lacks p(e|f) or p(f|e). Leave `max_cost` out")
    return forward + backward


def _feature(features: str, name: str) -> float | None:
    """The value of one feature, or None if the rule lacks it."""
    _, found, rest = f" {features}".partition(f" {name}=")
    if not found:
        return None
    text, _, _ = rest.partition(" ")
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if math.isnan(value):
        raise ValueError(f"{name} is {text!r}, not a number. Correct or delete the line")
    return value
