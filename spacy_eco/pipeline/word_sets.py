"""Writing a set of words without a pair of quotes for each."""


def word_set(text: str) -> frozenset[str]:
    """The words between a text's spaces."""
    return frozenset(text.split())
