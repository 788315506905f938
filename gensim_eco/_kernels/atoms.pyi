TREEBANK: dict[str, str]
TYPOGRAPHY: dict[int, int]
UNADORNED: dict[int, str]

def is_invisible(letter: str) -> bool: ...
