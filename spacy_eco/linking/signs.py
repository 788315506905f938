"""Cutting a token at the signs that part its words, as in "Python;SQL" and "aspirin[1]".

A tokenizer leaves many such tokens whole. Signs that belong to a word are no place to cut: those
in "C++", "AT&T", "Node.js", "COVID-19" and "1,000".
"""

import re

_SIGN = re.compile(
    r"""(
      [;|\\()\[\]{}<>=*!?"“”«»•▪●◦■†‡…—→，、；：（）／｜]
    | (?<!\d)[,/:] | [,/:](?!\d)       # but not within a number, a fraction or a time
    | ·(?!l)                           # Catalan spells with "l·l"
    | (?<=\w)\+(?=\w)                  # "aspirin+metformin"
    | (?<=[\w+\#]{2})&(?=\w\w)         # "Python&SQL"
    | (?<=[+\#])-(?=\w)                # "C++-based"
    | (?<=[a-z]{3})\.(?=[\d\[¹²³⁰-⁹])  # the full stop before a footnote's number
    | (?<=[a-z.]{3})[¹²³⁰-⁹]+          # the number itself, but not the power in "cm²"
    )""",
    re.VERBOSE,
)
# A few endings only, since "Node.js/React" and "ASP.NET/C#" look like addresses too.
_ADDRESS = re.compile(r"://|^www\.|\w@\w+\.|\.(?:com|org|edu|gov)/")


def cut_at_signs(token: str) -> list[str]:
    """The token's words and signs, which add up to it.

    A web or mail address stays whole, and so does a token that was merged from several.
    """
    if token.isalpha() or len(token.split()) != 1 or _ADDRESS.search(token):
        return [token]
    return [part for part in _SIGN.split(token) if part]
