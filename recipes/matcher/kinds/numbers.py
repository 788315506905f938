"""Numerals in any spelling, quantities, fractions and signs."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction

import roman

from gensim_eco.matching.units import UNITS

from .stock import Case, Stock

ONES = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    "nineteen",
)
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
FRACTIONS = {"1/2": "½", "1/4": "¼", "3/4": "¾", "1/8": "⅛", "3/8": "⅜", "5/8": "⅝"}


def numeral(stock: Stock) -> Case:
    """One number is the same in every spelling, and another number or letter is another thing."""
    phrase = stock.pick([stock.phrase(), stock.pick(stock.organisations)])
    pattern = stock.pick(["{0} {1}", "{0} {1}", "{1} {0}", "{0} type {1}", "type {1} {0}"])
    if stock.happens(0.15):
        first, second = stock.chance.sample("ABCDEKS", 2)
        name = pattern.format(phrase, first)
        return Case(name, [stock.with_a_slip(name)], [pattern.format(phrase, second), phrase])

    number = stock.chance.choice([stock.chance.randint(1, top) for top in (5, 12, 40, 99, 2030)])

    def written(value: int) -> str:
        spellings = [str(value)]
        if value < 100:
            spellings += [roman.toRoman(value), _in_words(value), f"{value}th"]
        return pattern.format(phrase, stock.pick(spellings))

    others = [number + 1, number + stock.chance.randint(2, 10), number * 10]
    different = [written(other) for other in others]
    if stock.happens(0.5):
        different.append(phrase)
    same = [written(number), written(number), stock.with_a_slip(written(number))]
    return Case(written(number), same, different)


def quantity(stock: Stock) -> Case:
    """An amount is the same in any unit. The same number in another unit is not."""
    spellings_of = defaultdict(list)
    measure = stock.word("mass mass volume length distance weight data time power pieces")
    for spelling, unit in UNITS.items():
        if unit.measure == measure:
            spellings_of[unit].append(spelling)
    unit = stock.chance.choice(list(spellings_of))
    other_unit = stock.chance.choice(list(spellings_of))
    number = Fraction(stock.word("0.125 0.25 0.5 1 1.5 2 2.5 5 10 12 16 20 40 64 100 125 250 500"))
    phrase = stock.phrase()
    patterns = ["{0} {1}", "{0} {1}", "{1} {0}", "{0}, {1}", "{0} ({1})"]
    usual = stock.pick(patterns)

    def written(value: Fraction, spellings: list[str]) -> str:
        amount = f"{float(value):.10g}{stock.pick(['', ' '])}{stock.pick(spellings)}"
        return (usual if stock.happens(0.75) else stock.pick(patterns)).format(phrase, amount)

    spellings = spellings_of[unit]
    same = [written(number, spellings), written(number, spellings)]
    same.append(stock.with_a_slip(written(number, spellings)))
    different = [written(number * factor, spellings) for factor in (2, Fraction(1, 10), 1000)]
    if other_unit != unit:
        different.append(written(number, spellings_of[other_unit]))
        converted = number * unit.size / other_unit.size
        if 0.001 <= converted < 100_000 and (converted * 1000).denominator == 1:
            same += [written(converted, spellings_of[other_unit]) for _ in range(2)]
    return Case(written(number, spellings), same, different)


def fraction(stock: Stock) -> Case:
    """A mixed fraction is one number."""
    whole = stock.chance.choice([0, 1, 1, 2, 3])
    part, other_part = stock.chance.sample(list(FRACTIONS), 2)
    phrase = stock.pick(stock.products, stock.compounds)

    def written(size: str) -> str:
        return f"{size.removeprefix('0 ')} {stock.word('inch inch in. inches')} {phrase}"

    same = [written(f"{whole} {FRACTIONS[part]}"), written(str(float(whole + Fraction(part))))]
    different = [
        written(f"{whole + 1} {part}"),
        written(f"{whole} {other_part}"),
        written(part[-1]),
    ]
    return Case(written(f"{whole} {part}"), same, different)


def sign(stock: Stock) -> Case:
    """A sign makes another name, however long that is."""
    stem = stock.pick(
        [stock.word("C C F J A B R O"), f"{stock.word('S X A')}{stock.chance.randint(2, 30)}"],
        [stock.pick(stock.nouns, stock.common_names).title()],
    )
    before = stock.pick(["", "Senior", stock.surname(), stock.phrase()])
    after = stock.pick(["", "developer", stock.phrase()])
    ending, other = stock.chance.sample(["+", "+", "++", "#", ""], 2)

    def written(word: str) -> str:
        return f"{before} {word} {after}".strip()

    name = written(stem + ending)
    same = [stock.with_a_slip(name)]
    if ending in ("+", "#"):
        same.append(written(f"{stem} {'plus' if ending == '+' else 'sharp'}"))
    if stock.happens(0.2):
        first, second = stock.chance.sample(["-", "", "<", ">", "$", "€"], 2)
        return Case(written(f"{first}20"), [], [written(f"{second}20")])
    return Case(name, same, [written(stem + other), written(stem)])


def _in_words(number: int) -> str:
    if number < 20:
        return ONES[number]
    tens = TENS[number // 10 - 2]
    return f"{tens}-{ONES[number % 10]}" if number % 10 else tens
