"""Made-up cases of each kind of variation, with their hard negatives.

A kind is a function from a `Stock` to one random `Case`.
"""

from collections.abc import Callable

from . import companies, near_misses, numbers, people, phrases, places
from .stock import Case, Stock

Kind = Callable[[Stock], Case]

# Each kind, with how often it is drawn.
KINDS: dict[Kind, float] = {
    companies.legal_form: 5,
    companies.initials: 2,
    companies.institution: 1.5,
    people.person: 7,
    people.transliterated: 1.5,
    places.country: 1.5,
    places.address: 2,
    places.city: 1,
    numbers.numeral: 2.5,
    numbers.quantity: 2.5,
    numbers.fraction: 1,
    numbers.sign: 1,
    phrases.inflection: 2.5,
    phrases.slip: 3,
    phrases.other_spelling: 1,
    phrases.synonym: 3,
    phrases.qualifier: 1.5,
    phrases.order: 2,
    phrases.roles: 0.7,
    phrases.negation: 0.7,
    phrases.shortening: 0.7,
    phrases.long_text: 0.5,
}

# The kinds whose hard negatives the scorer is slowest to learn get more cases.
HARDEST: list[Kind] = [
    near_misses.neighbouring_countries,
    near_misses.opposed_words,
    near_misses.product_tier,
    companies.institution,
    phrases.order,
    phrases.order,
    phrases.other_spelling,
]
