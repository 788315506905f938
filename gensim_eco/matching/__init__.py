"""Finding the names of a list that mean the same as a query.

`matcher.EcoMatcher` is the public face, and the only part that knows how models are stored. A name
is cut into folded `words`, and `entries` merges the names that then look alike. `search` finds a
query's candidates and measures the evidence for each, from the arrays of `names` and `clusters`.
`scoring` turns evidence into odds, and `grouping` joins the likely duplicates.
"""
