"""Finding the names of a list that mean the same as a query.

`matcher.EcoMatcher` is the public face, and the only part that knows how models are stored.

1. A name is cut into folded `words`, and `entries` merges the names that then look alike.
2. `reading`, `values` and the `lexicon` say what each word is, and a `reader` adds the encoder's
   vectors. `names` lays all that out for the kernels.
3. `search` finds a query's candidates by their spelling, by `clusters` of vectors and by `keys`.
   The kernels pair off the words of each pair, and measure its `features`.
4. The `scorer` turns those into odds. `ranking` makes matches of them, and `duplicates` groups.

`explanation` puts a pairing into words. The user's labels become `verdicts`, and `learning` refits
the scorer to them.
"""
