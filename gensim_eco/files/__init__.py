"""What users bring: text, rows, workbooks, Parquet and pairs. Nothing here knows of a model."""
