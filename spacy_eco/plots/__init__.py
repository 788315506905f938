"""The pictures of `spacy-eco plot`. They need matplotlib."""
