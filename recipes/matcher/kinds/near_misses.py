"""Different things that every measure finds alike. They are too few to come up often by chance."""

from __future__ import annotations

from .phrases import OPPOSED_PREFIXES
from .stock import Case, Stock

TIERS = "Pro Max Plus Mini Ultra Lite Air XL Pro_Max Slim"


def neighbouring_countries(stock: Stock) -> Case:
    """Two countries whose names have a word that starts alike."""
    countries = stock.material.countries
    while True:
        thing = stock.chance.choice(countries)
        starts = {word[:5] for word in thing[0].split() if len(word) > 3}
        alike = [
            other[0]
            for other in countries
            if other != thing and starts & {word[:5] for word in other[0].split()}
        ]
        if alike and "Island" not in thing[0]:
            return Case(thing[0], [*thing[1:], stock.with_a_slip(thing[0])], alike)


def opposed_words(stock: Stock) -> Case:
    """Two real words with opposed prefixes."""
    while True:
        first, second = stock.chance.sample(stock.chance.choice(OPPOSED_PREFIXES), 2)
        word = stock.chance.choice(stock.material.ordinary_words)
        other = second + word.removeprefix(first)
        if word.startswith(first) and other in stock.ordinary:
            pattern = stock.pick(["{}", "{}", f"{stock.pick(stock.attributes)} {{}}"])
            name = pattern.format(word)
            return Case(name, [pattern.format(stock.mistyped(word))], [pattern.format(other)])


def product_tier(stock: Stock) -> Case:
    """A word after a model's number makes another model."""
    line = stock.pick(stock.nouns, stock.common_names).title()
    number = stock.chance.randint(2, 30)
    name = f"{line} {number}"
    return Case(name, [f"{stock.with_a_slip(line)} {number}"], [f"{name} {stock.word(TIERS)}"])
