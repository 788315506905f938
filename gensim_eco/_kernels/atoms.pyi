TREEBANK: dict[str, str]
