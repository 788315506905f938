"""The fixed expressions of a corpus, such as "hot dog", and the rows that make them terms.

`finding` chooses them by their counts, and `inflection` joins their forms. `contexts` reads what
stands around them, and `rows` makes a model's `Terms`. Nothing here knows a language.
"""
