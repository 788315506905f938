"""Names of any sort: inflection, slips, synonyms, qualifiers, order, negation and length."""

from __future__ import annotations

import re
import string

import lemminflect

from .stock import VOWELS, Case, Stock, replaced

OPPOSITES = (
    "left right, upper lower, high low, north south, male female, acute chronic, inner outer, "
    "hot cold, senior junior, import export, indoor outdoor, large small, black white, red blue, "
    "benign malignant, internal external, front rear, primary secondary, men's women's, east west"
)
OPPOSED_PREFIXES = (("hyper", "hypo"), ("micro", "macro"), ("pre", "post"), ("inter", "intra"))


def inflection(stock: Stock) -> Case:
    """A plural is the same thing. Another word with nearly the same letters is not."""
    name = stock.pick(stock.nouns, stock.nouns, stock.compounds, stock.jobs, stock.diseases)
    words = name.split()
    last = len(words) - 1
    plural = lemminflect.getAllInflectionsOOV(words[last].lower(), "NOUN")["NNS"][0]
    plural = lemminflect.getAllInflections(words[last].lower(), "NOUN").get("NNS", [plural])[0]
    same = [replaced(words, last, plural)] * 2 + [f"the {name}"]
    different = [replaced(words, last, stock.sibling(words[last]))]
    if not last:
        different += [*_real_neighbours(stock, name), f"{name} {stock.pick(stock.nouns)}"]
    return Case(name, same, different)


def slip(stock: Stock) -> Case:
    """A slip makes no word. If it does, and the name is short, that word is meant."""
    name = stock.phrase()
    words = name.split()
    same = [stock.with_a_slip(name) for _ in range(3)]
    if len(name) > 12:
        same.append(stock.with_a_slip(stock.with_a_slip(name)))
    same = [other for other in same if other.lower() not in stock.ordinary]
    cut = stock.chance.randrange(len(name))
    same += [name.replace(" ", "", 1), f"{name[:cut]} {name[cut:]}"]

    place = stock.chance.randrange(len(words))
    word = words[place]
    different = [
        replaced(words, place, stock.sibling(word)),
        replaced(words, place, stock.look_alike(word, stock.nouns)),
        f"{stock.pick(stock.nouns)} {name}" if len(words) == 1 else words[place],
    ]
    if len(words) <= 2 and word.lower() in stock.ordinary:
        different += [replaced(words, place, other) for other in _real_neighbours(stock, word)]
    return Case(name, same, different)


def other_spelling(stock: Stock) -> Case:
    """Two words that a dictionary gives as spellings of one."""
    name, *others = stock.chance.choice(stock.word_spellings)
    pattern = stock.pick(["{}", "{}", f"{{}} {stock.pick(stock.nouns)}"])
    different = [
        pattern.format(word) for word in _real_neighbours(stock, name) if word not in others
    ]
    return Case(pattern.format(name), [pattern.format(other) for other in others], different)


def synonym(stock: Stock) -> Case:
    """A dictionary's synonym, alone or within a phrase, against another thing of its kind."""
    thing = stock.chance.choice(stock.synonyms)
    name, *others = stock.chance.sample(thing, len(thing))
    siblings = [stock.sibling(thing[0]) for _ in range(3)]
    pattern = "{}"
    if stock.happens(0.4):
        noun = stock.pick(stock.nouns)
        pattern = stock.pick([f"{{}} {noun}", f"{noun} {{}}"])
    if stock.happens(0.1) and stock.adjectives_of.get(name):
        pattern = f"{{}} {stock.word('failure disease pain cancer injury system policy')}"
        others = stock.adjectives_of[name]
    same = [pattern.format(other) for other in others[:3]]
    return Case(pattern.format(name), same, [pattern.format(other) for other in siblings])


def qualifier(stock: Stock) -> Case:
    """A name may drop what it has in brackets, but not change it."""
    base = stock.pick([stock.phrase()], stock.companies, stock.cities)
    pool = stock.chance.choice([stock.nouns, stock.compounds, stock.regions, stock.cities])
    first = stock.pick(pool)
    second = stock.sibling(first) if first.islower() else stock.pick(pool)
    same = [base, base, f"{base}, {first}", f"{stock.with_a_slip(base)} ({first})"]
    return Case(f"{base} ({first})", same, [f"{base} ({second})", f"{stock.phrase()} ({first})"])


def order(stock: Stock) -> Case:
    """A comma or "of" keeps the head of a phrase. Turning two nouns round does not."""
    if stock.happens(0.35):
        name = stock.pick(stock.diseases, stock.jobs, stock.products)
        *others, head = name.split()
        same = [f"{head}, {' '.join(others)}", f"{head} ({' '.join(others)})"]
        return Case(name, same if others else [], [])

    made_up = f"{stock.pick(stock.nouns)} {stock.pick(stock.nouns)}"
    name = stock.pick(stock.compounds, [made_up])
    first, second = name.split()
    if stock.happens(0.15):
        return Case(f"{second} of {first}", [name], [f"{first} of {second}"])
    same = [f"{second}, {first}", f"{second} of {first}"]
    different = [f"{second} {first}"] * 2
    if stock.happens(0.2):
        adjective = stock.pick(stock.attributes)
        return Case(
            f"{adjective} {name}", [f"{name}, {adjective}"], [f"{adjective} {different[0]}"]
        )
    return Case(name, same, different)


def roles(stock: Stock) -> Case:
    """Words may move with their prepositions, but not from one to another."""
    pool = stock.chance.choice([stock.cities, stock.regions, stock.nouns])
    first, second = stock.chance.sample(pool, 2)
    head = stock.pick([""], stock.nouns, stock.nouns)
    one, other = stock.word("from_to from_to from_to from_into for_by of_on of_to with_for").split()
    if stock.happens(0.3):
        return Case(f"{first} {other} {second} {head}", [], [f"{second} {other} {first} {head}"])
    return Case(
        f"{head} {one} {first} {other} {second}",
        [f"{head} {other} {second} {one} {first}"],
        [f"{head} {one} {second} {other} {first}", f"{head} {other} {first} {one} {second}"],
    )


def negation(stock: Stock) -> Case:
    """A negation, an opposite or an opposed prefix makes another thing."""
    name = stock.pick(stock.diseases, stock.products, stock.compounds, stock.nouns)
    if stock.happens(0.4):
        first, second = stock.pick(OPPOSITES.split(", ")).split()
        return Case(f"{first} {name}", [], [f"{second} {name}"])
    if stock.happens(0.3):
        first, second = stock.chance.choice(OPPOSED_PREFIXES)
        return Case(first + name, [], [second + name])
    if stock.happens(0.2):
        thing = stock.pick(stock.nouns)
        return Case(f"{name} with {thing}", [], [f"{name} without {thing}"])
    negated = f"{stock.word('non- non- no_ anti- not_')}{name}"
    return Case(name, [], [negated, f"{stock.word('un non anti dis')}{name}"])


def shortening(stock: Stock) -> Case:
    """One word of several may be cut short, or lose its vowels."""
    name = stock.pick(stock.jobs, stock.organisations, stock.products)
    words = name.split()
    place = max(range(len(words)), key=lambda place: len(words[place]))
    word = words[place]
    if len(words) < 2 or len(word) < 7:
        return Case(name, [], [])
    consonants = word[0] + re.sub(f"[{VOWELS}]", "", word[1:])
    shorts = [f"{word[: stock.chance.randint(3, 5)]}.", consonants[:3] + consonants[3:][-1:]]
    shorts = [short for short in shorts if short.strip(".").lower() not in stock.ordinary]
    wrong = stock.pick(stock.nouns)[:4]
    return Case(name, [replaced(words, place, s) for s in shorts], [replaced(words, place, wrong)])


def long_text(stock: Stock) -> Case:
    """A sentence or two is the same with a few changes, and not with many."""
    count = stock.chance.randint(1, 4)
    words = " ".join(stock.chance.sample(stock.definitions, count)).split()

    def changed(share: float) -> str:
        return " ".join(stock.pick(stock.nouns) if stock.happens(share) else word for word in words)

    name = " ".join(words)
    if len(words) < 10:
        return Case(name, [], [])
    same = [stock.with_a_slip(stock.with_a_slip(name)), " ".join(words[:-1])]
    return Case(name, same, [changed(0.5), changed(0.9), " ".join(words[: len(words) // 4])])


def _real_neighbours(stock: Stock, word: str) -> list[str]:
    """Up to two other common words that are one edit away, and no inflection or spelling of it."""
    word = word.lower()
    edits = {
        word[:place] + letter + word[place + skipped :]
        for place in range(len(word))
        for letter in ["", *string.ascii_lowercase]
        for skipped in (0, 1)
    }
    real = sorted(edits & stock.ordinary - stock.synonyms_of[word] - {word, word.removesuffix("s")})
    common = list(filter(stock.is_common, real))
    return stock.chance.sample(common, min(len(common), 2))
