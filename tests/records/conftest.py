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
