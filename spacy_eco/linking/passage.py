"""A Doc as a row of pieces. Most tokens are one piece, and one with signs inside is several."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from spacy.attrs import IDX, SPACY
from spacy.tokens import Doc

from .wording import BLANK, JOINING_PLUS, Piece

_ENDS_OF_A_SENTENCE = frozenset(".!?…")


@dataclass
class Passage:
    """Each list has an item for each piece. A *place* is a piece's number.

    Attributes:
        offsets: of its first character in the Doc's text.
        tokens: the number of the token that it lies in.
        spaces: whether a space follows it.
    """

    doc: Doc
    pieces: list[Piece]
    offsets: list[int]
    tokens: list[int]
    spaces: list[bool]

    @classmethod
    def of(cls, doc: Doc, words: list[str], pieces_of: Mapping[str, Sequence[Piece]]) -> "Passage":
        """From a Doc, its tokens' texts, and the pieces of each of those."""
        passage = cls(doc, [], [], [], [])
        layout = doc.to_array([IDX, SPACY]).tolist()
        for token, (word, (offset, has_space)) in enumerate(zip(words, layout, strict=True)):
            for piece in pieces_of[word]:
                passage.pieces.append(piece)
                passage.offsets.append(offset)
                passage.tokens.append(token)
                passage.spaces.append(False)
                offset += len(piece.text)
            passage.spaces[-1] = bool(has_space)
        passage._read_signs_in_context()
        return passage

    def at(self, place: int) -> Piece:
        """The piece at a place, or a blank one beyond either end."""
        return self.pieces[place] if 0 <= place < len(self.pieces) else BLANK

    def text(self, start: int, end: int) -> str:
        """A span's text, with single spaces."""
        parts = []
        for place in range(start, end):
            parts.append(self.pieces[place].text)
            if self.spaces[place]:
                parts.append(" ")
        return " ".join("".join(parts).split())

    def words(self, start: int, end: int) -> list[str]:
        """A span's folded words."""
        return [word for piece in self.pieces[start:end] for word in piece.words]

    def characters(self, start: int, end: int) -> tuple[int, int]:
        """Where a span starts and ends in the Doc's text."""
        return self.offsets[start], self.offsets[end - 1] + len(self.pieces[end - 1].text)

    def touches_next(self, place: int) -> bool:
        """Whether another piece follows this one, with no white space between them."""
        if not 0 <= place < len(self.pieces) - 1 or self.spaces[place]:
            return False
        return not (self.pieces[place].text.isspace() or self.pieces[place + 1].text.isspace())

    def tag(self, place: int) -> str:
        """A piece's part of speech. It is empty without tags, and for a part of a token."""
        if not 0 <= place < len(self.pieces):
            return ""
        token = self.doc[self.tokens[place]]
        return token.pos_ if token.text == self.pieces[place].text else ""

    def starts_sentence(self, place: int) -> bool:
        """Whether a word here would have a capital in any case."""
        before = self.at(place - 1).text
        return place == 0 or "\n" in before or before in _ENDS_OF_A_SENTENCE

    def _read_signs_in_context(self) -> None:
        """Settle what the signs mean that depend on their neighbours."""
        for place, piece in enumerate(self.pieces):
            if piece.mark or len(piece.text) > 1 or piece.text.isalnum():
                continue
            stands_apart = place > 0 and self.spaces[place - 1] and self.spaces[place]
            joins_words = self.touches_next(place) and self.at(place + 1).text[0].isalpha()
            if piece.text == "+" and (stands_apart or joins_words):
                self.pieces[place] = JOINING_PLUS
            elif stands_apart and not piece.words:
                # A hyphen or a slash with a space on both sides joins nothing.
                self.pieces[place] = piece._replace(mark=piece.text)
