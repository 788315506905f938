"""Finding a matcher's names in running text. `finder` leads the work.

- Reading a text: `signs` cuts tokens, `wording` reads them, and `passage` holds a Doc's pieces.
- Reading the list: `terms` holds its names, and `short_names` drops qualifiers and legal forms.
- Proposing spans: `candidates`, which asks `near_words`, and `synonyms`.
- Judging them: `proper_names` tells "Excel" from "excel" by `word_names` and `usage`, `kinds`
  knows the list's general words, `links` settles overlaps, and `namesakes` chooses among ids.
- Short forms: `definitions` finds them by their `initials`, and `abbreviations` links them.
- After that, `splitting` makes tokens of what was cut, and `scoring` compares with a reference.
"""
