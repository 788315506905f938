"""Vectors for any span, with the bundled English model: python examples/spacy_spans.py"""

import spacy

nlp = spacy.blank("en")
nlp.add_pipe("eco_phrase_vectors").load("en")

doc = nlp("A killer shark met the shark killer near a great white whale.")
killer_shark, shark_killer, whale = doc[1:3], doc[5:7], doc[9:12]

print("One vector:", killer_shark._.eco_vector.shape)
print("Many at once:", doc._.eco_span_vectors([killer_shark, shark_killer, whale]).shape)
for other in (shark_killer, whale):
    print(f"{killer_shark} ~ {other}: {killer_shark._.eco_similarity(other):.2f}")
print(f"Nearest to {whale}:", [word for word, _ in whale._.eco_most_similar(5)])
