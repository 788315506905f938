"""People: nicknames, initials, middle names, titles, order and transliteration."""

from __future__ import annotations

import unicodedata

from anyascii import anyascii

from ...data import is_latin
from .. import word_lists
from .stock import Case, Stock, replaced


def person(stock: Stock) -> Case:
    """Parts of a name may be shortened, moved, mistyped or left out, but not replaced."""
    given = _given_name(stock)
    middles = [_given_name(stock) for _ in range(stock.chance.choice([0, 0, 0, 1, 1, 2, 3]))]
    surname = stock.surname()
    if stock.happens(0.1):
        surname = f"{stock.word('de van al- bin von da el')} {surname}"
    words = [given, *middles, surname]
    name = " ".join(words)

    same = [
        f"{surname}, {' '.join(words[:-1])}",
        f"{surname} {' '.join(words[:-1])}",
        stock.with_a_slip(name),
        stock.with_a_slip(name),
        stock.with_a_slip(stock.with_a_slip(name)),
        f"{surname}, {stock.with_a_slip(given)}",
        replaced(words, 0, f"{given[0]}."),
        f"{stock.word(word_lists.TITLES).title()} {name}",
        name.replace(" ", "", 1),
        stock.with_a_slip(name.replace(" ", "", 1)),
    ]
    if len(surname) > 7:
        same.append(replaced(words, len(words) - 1, stock.mistyped(stock.mistyped(surname))))
    if len(words) > 3:
        same += [" ".join(words[1:]), " ".join(words[:-1])]
    if stock.happens(0.03):
        return Case(f"{name} Jr.", [f"{name}, Junior"], [f"{name} Sr.", f"{name} III"])
    nicknames = stock.nicknames_of.get(given.lower(), [])
    for nickname in stock.chance.sample(nicknames, min(len(nicknames), 3)):
        same.append(replaced(words, 0, nickname.title()))
    if middles:
        same += [f"{given} {surname}", replaced(words, 1, f"{middles[0][0]}.")]
        same.append(f"{given} {surname}" if len(middles) == 1 else " ".join(words[:1] + words[2:]))
    else:
        same += [f"{given} {_given_name(stock)[0]}. {surname}"]
    return Case(name, same, _other_people(stock, words))


def transliterated(stock: Stock) -> Case:
    """Each part of a name in another spelling or script."""
    parts = [stock.chance.choice(stock.spellings) for _ in range(stock.chance.choice([2, 2, 3]))]
    latin = [stock.pick(list(filter(is_latin, part))) for part in parts]
    script = _script(stock.pick(parts[0]))

    def spelled(part: list[str], usual: str) -> str:
        in_script = [name for name in part if _script(name) == script]
        return stock.pick(in_script or [usual])

    other = [spelled(part, usual) for part, usual in zip(parts, latin, strict=True)]
    place = stock.chance.randrange(len(parts))
    stranger = stock.chance.choice(stock.spellings)
    wrong = replaced(other, place, spelled(stranger, stock.pick(stranger)))
    if script != "LATIN" and stock.happens(0.3):
        # Within a script: a slip, but not in a word of two or three signs.
        name = " ".join(other)
        short = other[0][:3]
        changed = short[:-1] + stock.pick(other)[0]
        if len(short) == 3 and stock.happens(0.5):
            return Case(short, [], [changed, stock.pick(other)[-1] + short[1:]])
        return Case(name, [stock.with_a_slip(name)], [wrong])
    same = [" ".join(other), " ".join(other), anyascii(" ".join(other))]
    return Case(" ".join(latin).title(), same, [wrong, anyascii(wrong)])


def _other_people(stock: Stock, words: list[str]) -> list[str]:
    given = words[0]
    last = len(words) - 1
    stranger = _given_name(stock)
    alike = [
        name for name in stock.chance.sample(stock.given_names, 60) if name[0] == given[0].lower()
    ]
    different = [
        replaced(words, 0, stranger),
        replaced(words, last, stock.surname()),
        replaced(words, last, stock.look_alike(words[last], stock.latin_names)),
        replaced(words, 0, stock.look_alike(given, stock.latin_names)),
        f"{words[last]}, {stranger}",
        stock.pick([given, f"{stranger} {given}", f"{words[last]} {stock.surname()}"]),
    ]
    if alike and alike[0] not in stock.nicknames_of.get(given.lower(), ()):
        different.append(replaced(words, 0, alike[0].title()))
    if stranger[0] != given[0]:
        different.append(replaced(words, 0, f"{stranger[0]}."))
    if last > 1:
        middle = stock.chance.randrange(1, last)
        different.append(replaced(words, middle, stranger))
        different.append(replaced(words, middle, stock.surname()))
        if stranger[0] != words[middle][0]:
            different.append(replaced(words, middle, f"{stranger[0]}."))
    return different


def _given_name(stock: Stock) -> str:
    if stock.happens(0.35):
        return stock.pick(stock.formal_names).title()
    return stock.pick(stock.given_names, stock.given_names, stock.latin_names).title()


def _script(name: str) -> str:
    return unicodedata.name(name[0], "?").split()[0]
