"""Finding a matcher's names in running text.

`finder` leads the work. `wording` reads tokens and names, `near_words` finds the words that may
stand for one another, `candidates` proposes spans, and `abbreviations` reads a text's short forms.
"""
