TREEBANK: dict[str, str]
TYPOGRAPHY: dict[int, int]

def is_invisible(letter: str) -> bool: ...
