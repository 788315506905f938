"""The model xx of spacy-eco. Open it with `gensim_eco.load_vectors("xx")`."""
