"""The part that each field plays in telling things apart, from its values and its place."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .fields import Field, Level
from .kinds import Kind

_NAME_VARIETY = 0.7  # of the most varied field's, by their logs
_ENOUGH_VARIETY = 12  # for a short name; first names stay few, however long a table grows
# Words on average.
_LONGEST_NAME = 12  # more make a description
_LONGEST_SHORT_NAME = 3
_LONGEST_HALF = 1.5  # of a name that is split over two fields


class Roles(NamedTuple):
    """For each role, whether each field has it.

    Attributes:
        names: it holds what the rows are called.
        short_names: it leads those, and is too short to be put in other words.
        dates: it holds dates, which a household doesn't share as it does an address and a phone.
        codes: it holds codes.
        descriptions: it holds words that are no address, such as a brand or a town.
    """

    names: np.ndarray
    short_names: np.ndarray
    dates: np.ndarray
    codes: np.ndarray
    descriptions: np.ndarray

    @classmethod
    def of(cls, fields: Sequence[Field]) -> "Roles":
        """Those of a table's fields."""
        kinds = np.array([field.kind for field in fields])
        words = np.array([field.mean_words for field in fields])
        varieties = np.array([field.variety for field in fields])
        is_varied = varieties >= varieties.max() ** _NAME_VARIETY
        may_be_name = (kinds == Kind.NAME) & (words <= _LONGEST_NAME)

        short_names = _short_names(
            may_be_name & (is_varied | (varieties >= _ENOUGH_VARIETY)), words
        )
        names = short_names | _first_run(may_be_name & is_varied | short_names)
        return cls(names, short_names, kinds == Kind.DATE, kinds == Kind.CODE, kinds == Kind.NAME)

    def have_one_name(self, levels: np.ndarray) -> np.ndarray:
        """Whether each pair nearly agrees on its first name field, or on both halves of a name."""
        if not self.names.any():
            return np.zeros(levels.shape[1], bool)
        is_part_of_name = self.short_names.copy()
        is_part_of_name[np.argmax(self.names)] = True
        return (levels[is_part_of_name] >= Level.CLOSE).all(axis=0)


def _first_run(are_names: np.ndarray) -> np.ndarray:
    """Only its place tells a town, whose name may be written in another way, from a first name."""
    is_after_a_name = np.cumsum(are_names) > 0
    is_in_the_first_run = np.cumsum(is_after_a_name & ~are_names) == 0
    return are_names & is_in_the_first_run


def _short_names(are_names: np.ndarray, words: np.ndarray) -> np.ndarray:
    """The first name field if it is short, with the next one if each is half of a name."""
    short_names = np.zeros(len(words), bool)
    leading = np.flatnonzero(_first_run(are_names))[:2]
    if (words[leading] <= _LONGEST_HALF).all():
        short_names[leading] = True
    elif words[leading[0]] <= _LONGEST_SHORT_NAME:
        short_names[leading[0]] = True
    return short_names
