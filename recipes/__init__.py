"""The programs that build the models that spacy-eco ships. docs/models.md describes them."""
