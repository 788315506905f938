import random
import string

import pandas as pd
import pytest

from gensim_eco import load_vectors


@pytest.fixture(scope="session")
def en():
    return load_vectors("en")


@pytest.fixture(scope="session")
def people():
    """A function for a table of made-up people, each on two rows, with a typo and a gap."""

    def people(count, household=1):
        chance = random.Random(0)

        def word():
            return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in "123")

        def digits(size):
            return str(chance.randrange(10 ** (size - 1), 10**size))

        rows = []
        for person in range(count):
            if person % household == 0:
                home = {"last": word(), "street": f"{digits(2)} {word()} road", "zip": digits(5)}
            born = f"19{digits(2)}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
            row = {"first": word(), **home, "born": born}
            copy = dict(row)
            mistyped, missing = chance.sample(list(row), 2)
            letters = string.digits if copy[mistyped][-1].isdigit() else string.ascii_lowercase
            copy[mistyped] = copy[mistyped][:-1] + chance.choice(letters)
            if person % 3 == 0:
                copy[missing] = None
            rows += [row | {"person": person}, copy | {"person": person}]
        return pd.DataFrame(rows)

    return people


@pytest.fixture(scope="session")
def households():
    """400 customers, many of whom share all but their first name with one or two others."""
    chance = random.Random(0)

    def words(count):
        syllables = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
        return ["".join(chance.sample(syllables, 3)) for _ in range(count)]

    firsts, lasts, streets, cities = map(words, (40, 50, 20, 6))
    rows = []
    while len(rows) < 400:
        home = {
            "last": chance.choice(lasts),
            "address": f"{chance.randint(1, 400)} {chance.choice(streets)} road",
            "city": chance.choice(cities),
            "zip": str(chance.randint(10000, 99999)),
            "phone": f"{chance.randint(200, 999)}-555-{chance.randint(1000, 9999)}",
            "since": f"19{chance.randint(70, 99)}-{chance.randint(1, 12)}-{chance.randint(1, 28)}",
        }
        for first in chance.sample(firsts, chance.choice([1, 1, 2, 3])):
            rows.append({"person": len(rows), "first": first, **home})
    return pd.DataFrame(rows[:400])
