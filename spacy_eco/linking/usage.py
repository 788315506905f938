"""How a sentence uses a word: as a verb, as a name, or as an item of a list.

Tags count where the Doc has them. The neighbouring words that count too are those of English.
"""

from gensim_eco.matching.words import value_of

from ..pipeline.word_sets import word_set
from .links import Link
from .passage import Passage

_SUBJECTS = word_set("i we they he she")
_DETERMINERS = word_set("a an the my your his her its our their some every each")
# After a word that starts a sentence, these make it a command: "Spark a debate".
_AFTER_A_COMMAND = _DETERMINERS | word_set("me us them it yourself at up out away back ahead")
# After a word that starts a sentence, these make it the subject: "Next has closed a shop".
_AFTER_A_SUBJECT = word_set(
    "is was has had will would does did s said says told sold bought made took gave won lost cut "
    "rose fell grew paid"
)
# A common noun would need an article after these: "fluent in python".
_BEFORE_A_NAME = word_set("in with using use uses used via know knows learn learned learning")
_AFTER_A_NAME = word_set(
    "developer developers dev engineer engineers programmer programmers programming coding code "
    "script scripts scripting library libraries framework package packages api apis sdk app apps "
    "skills experience expert certification spreadsheet spreadsheets macros formulas file files "
    "cluster clusters jobs container containers dashboard dashboards backend frontend "
    "inc corp plc ltd shares ceo"
)
_SEPARATORS = word_set(", ; | / & + • · and or")
_MOST_SEPARATORS = 3  # pieces between two items, as in ", and/or"
_BEFORE_A_LONE_ITEM = word_set(": - – • * ·")


class Usage:
    """Reads the words around the links of one passage."""

    def __init__(self, passage: Passage, stop_words: set[str]) -> None:
        self._passage = passage
        self._stop_words = stop_words

    def is_verb(self, place: int) -> bool:
        """Whether a word is tagged as a verb, or follows a subject such as "we"."""
        passage = self._passage
        if passage.tag(place):
            return passage.tag(place) == "VERB"
        # The "I" of "type I diabetes" is no subject.
        return passage.at(place - 1).letters in _SUBJECTS and self._is_outside_a_phrase(place - 2)

    def opens_a_command(self, place: int) -> bool:
        """Whether a word has its capital only as a sentence's first, and is a verb there."""
        passage = self._passage
        after = passage.at(place + 1)
        if not passage.starts_sentence(place) or not after.text.islower():
            return False
        if after.letters in _AFTER_A_COMMAND:
            return True
        if after.letters == "to":  # "Go to bed", but "Shell to cut jobs"
            return passage.at(place).letters in self._stop_words
        has_a_verb_of_its_own = passage.tag(place + 1) in ("VERB", "AUX")
        return passage.tag(place) == "VERB" and not has_a_verb_of_its_own

    def opens_as_a_small_word(self, place: int) -> bool:
        """Whether a stop word has its capital only as a sentence's first: "Next week we pay"."""
        passage = self._passage
        if not passage.starts_sentence(place) or passage.at(place).letters not in self._stop_words:
            return False
        after = passage.at(place + 1).letters
        is_before_a_past_tense = after.endswith("ed") and not value_of(after)  # not "hundred"
        is_subject = after in _AFTER_A_SUBJECT or is_before_a_past_tense
        is_shown_as_name = after in _AFTER_A_NAME or passage.tag(place) == "PROPN"
        return not is_subject and not is_shown_as_name

    def shows_a_name(self, link: Link) -> bool:
        """Whether the words around a link in lower case show that it is a name all the same."""
        passage = self._passage
        before = passage.at(link.start - 1).letters
        if self._stands_alone(link):
            return True
        if before in _SUBJECTS or passage.at(link.start).letters in self._stop_words:
            return False
        if passage.at(link.end).letters in _AFTER_A_NAME:
            return True
        if before in _BEFORE_A_NAME and self._is_outside_a_phrase(link.end):
            return True
        # Taggers take many a common noun before another for a name: "apple pie".
        is_tagged_as_name = passage.tag(link.end - 1) == "PROPN"
        is_whole = before not in _DETERMINERS and self._is_outside_a_phrase(link.end)
        return is_tagged_as_name and is_whole

    def listed_together(self, doubtful: list[Link], sure: list[Link]) -> set[Link]:
        """The doubtful links that a list joins to another link, as in "sql, excel and spark"."""
        items = [link for link in doubtful if self._may_be_an_item(link)]
        starts = {link.start for link in [*items, *sure]}
        ends = {link.end for link in [*items, *sure]}
        listed = set()
        for link in items:
            follows_one = not ends.isdisjoint(self._across_separators(link.start, -1))
            precedes_one = not starts.isdisjoint(self._across_separators(link.end, 1))
            if follows_one or precedes_one:
                listed.add(link)
        return listed

    def _may_be_an_item(self, link: Link) -> bool:
        """Whether no subject or article comes before it, and its phrase ends with it."""
        before = self._passage.at(link.start - 1).letters
        after = self._passage.at(link.end)
        if before in _SUBJECTS or before in _DETERMINERS or after.letters in _AFTER_A_COMMAND:
            return False
        return self._is_outside_a_phrase(link.end) or after.letters in _AFTER_A_NAME

    def _across_separators(self, bound: int, step: int) -> list[int]:
        """The bounds that lie beyond each of the separators on one side of a bound."""
        bounds = []
        for _ in range(_MOST_SEPARATORS + 1):
            text = self._passage.at(bound if step > 0 else bound - 1).text
            if text.lower() not in _SEPARATORS and not text.isspace():
                break
            bound += step
            bounds.append(bound)
        return bounds

    def _stands_alone(self, link: Link) -> bool:
        """Whether it is all of a line, but for a heading or a bullet before it."""
        before = self._passage.at(link.start - 1).text
        after = self._passage.at(link.end).text
        opens_line = not before or "\n" in before or before in _BEFORE_A_LONE_ITEM
        is_joined = before == "-" and self._passage.touches_next(link.start - 2)
        return opens_line and not is_joined and (not after or "\n" in after or after == "(")

    def _is_outside_a_phrase(self, place: int) -> bool:
        """Whether there is a stop word, a sign or nothing at this place."""
        letters = self._passage.at(place).letters
        return not letters or letters in self._stop_words
