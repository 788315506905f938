"""The last column of an output, which records what a line said when it was written.

A change in a review is then known, whatever has happened to the tables and the options since. A
fingerprint starts with a letter, so that a spreadsheet leaves it alone.
"""

import re
from collections.abc import Iterable
from hashlib import blake2b
from typing import NamedTuple

from .output import Computed
from .spreadsheets import loose

COLUMN = Computed("fingerprint", str)

_LETTERS = b"bcdfghjklmnpqrstvwxz"  # without vowels they spell no words
_LETTER_OF_BYTE = (_LETTERS * 13)[:256]
_NAME_LETTERS = 5
_ROW_LETTERS = 8
_NO_MATCH = "none"
_OF_A_MATCH = re.compile(rf"([a-z]{{{_NAME_LETTERS}}})-([a-z]{{{_ROW_LETTERS}}})")
_OF_A_MEMBER = re.compile(r"([arf])(\d+)of(\d+)(?:-([a-z]+))?")

# A row is alone, represents others, or follows its representative.
ALONE = "a"
REPRESENTS = "r"
FOLLOWS = "f"


class Proposal(NamedTuple):
    """The match that a line had: a hash of its name and one of its row, or neither if none."""

    name: str = ""
    row: str = ""

    @classmethod
    def read(cls, text: str) -> "Proposal | None":
        """From a fingerprint, or None if the text is none."""
        if text == _NO_MATCH:
            return cls()
        found = _OF_A_MATCH.fullmatch(text)
        return cls(*found.groups()) if found else None

    def __str__(self) -> str:
        return f"{self.name}-{self.row}" if self.row else _NO_MATCH


class Membership(NamedTuple):
    """A line's role in its group, that group's number, and how many groups there were.

    A follower also has a hash of the compared cells of its `representative`.
    """

    role: str
    group: int
    group_count: int
    representative: str = ""

    @classmethod
    def read(cls, text: str) -> "Membership | None":
        """From a fingerprint, or None if the text is none."""
        found = _OF_A_MEMBER.fullmatch(text)
        return cls(found[1], int(found[2]), int(found[3]), found[4] or "") if found else None

    def __str__(self) -> str:
        return f"{self.role}{self.group}of{self.group_count}-{self.representative}".rstrip("-")


def hash_of_name(name: str) -> str:
    """It stays the same if a spreadsheet lays the name out in another way."""
    return _hashed(loose(name), _NAME_LETTERS)


def hash_of_row(cells: Iterable[str]) -> str:
    """It changes with any letter of any cell."""
    return _hashed("\0".join(cells), _ROW_LETTERS)


def _hashed(text: str, letters: int) -> str:
    digest = blake2b(text.encode("utf-8", "surrogatepass"), digest_size=letters).digest()
    return digest.translate(_LETTER_OF_BYTE).decode()
