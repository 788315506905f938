from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from .names import NameView

RELATION_SHIFT: int

class Relation(IntEnum):
    ALONE = 0
    SAME = 1
    INFLECTION = 2
    VALUE = 3
    JOINED = 4
    REPEAT = 5
    INITIALS = 6
    SPELLING = 7
    SHORTENING = 8
    MEANING = 9
    CONFLICT = 10
    AMOUNT = 11
    ABBREVIATION = 12
    NICKNAME = 13
    VARIANT = 14
    SYNONYM = 15
    DERIVATION = 16
    LEGAL_KIND = 17
    OTHER_NAME = 18
    TAUGHT = 19

class Role(IntEnum):
    PLAIN = 0
    NUMBER = 1
    UNIT = 2
    NEGATION = 3
    SIGN = 4
    LETTER = 5
    SMALL = 6
    MARKER = 7

class Part(IntEnum):
    ASIDE = 1
    TAIL = 2
    AFTER_A_MARK = 4
    LEGAL_FORM = 8

class Trait(IntEnum):
    ORDINARY = 1
    GIVEN_NAME = 2
    PERSON = 4
    PLACE = 8
    TITLE = 16
    GENERIC = 32
    STATE = 64
    LISTED = 128

def swap_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray: ...

class Pairer:
    def __init__(
        self, names: NameView, lexicon: object, levels: np.ndarray, scale: Sequence[float]
    ) -> None: ...
    def partners(
        self, queries: NameView, query: int, name: int
    ) -> tuple[list[tuple[int, int, float]], list[tuple[int, int, float]]]: ...
