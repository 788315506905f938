"""Matching and grouping the rows of tables, by one column or by several.

`frames` is the public face, and the commands use the same two jobs, `joining` and `deduping`. A job
takes the `records` that `sides` reads from a table, and asks a `search` about them:

- `by_name` searches one column, with `EcoMatcher`.
- `by_fields` searches several. `kinds` tells what each holds, and `cells` makes arrays of it.
  `candidates` finds the pairs that are worth `comparing`, at the levels of `fields`. `weights`
  turns levels into odds; `learning` finds the weights without labels, and `refitting` with them.

`match_labels` and `group_labels` read `reviews`, whose lines `row_finder` leads back to their rows.
A line's `fingerprints` tell what we had written, from which `claims` and `members` know a change.
"""
