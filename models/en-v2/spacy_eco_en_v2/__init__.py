"""The model en-v2 of spacy-eco. Open it with `gensim_eco.load_vectors("en-v2")`."""
