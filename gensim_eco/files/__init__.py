"""What users bring: text, rows, workbooks, Parquet and pairs. Nothing here knows of a model.

A file goes one way, and no step calls back into an earlier one:

    bytes     `streams`, after `folders` has listed the files
    text      `text`
    rows      `delimited`, `json_rows`, `xlsx` and `parquet`, which `opening` chooses among
    columns   `text_column` for a corpus, `pairs` for pairs, and `tables` for a whole table

`formats` has the table of suffixes, and decides every file's format. `writing` writes tables.
"""
